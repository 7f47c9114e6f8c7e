"""`check --wheels --strict` passes a diff only if it turns the old wheel into exactly the new."""

import os
from random import Random

import pytest

from hunkwise.text import from_bytes, to_bytes
from support import applier
from support.builders import wheels, with_modes
from support.checks import cli
from support.forgeries import Forger, misleads
from support.git import random_change

SEEDS = int(os.environ.get("HUNKWISE_TEST_SEEDS", "10"))
FORGERIES = 80
BLOCK = "a\nb\nc\nx\n"
PAIRS = [
    ("a\r\nb\r\n", "a\r\nc\r\n"),
    ("a\nb\n", "a\r\nb\r\n"),
    ("a\nb", "a\nb\n"),
    ("a\nb", "c\nb"),
    (b"caf\xe9\n", b"caf\xe8\n"),
    ("", "filled\n"),
    ("emptied\n", ""),
    (None, ""),
    ("", None),
    (None, "no newline"),
    ("twin\n", "twin\n"),
    ("check()\n", "twin\n"),
    (None, "twin\n"),
    (BLOCK * 6, BLOCK * 2 + "a\nb\nc\ny\n" + BLOCK * 3),
    ("x\n" * 20, "x\n" * 10 + "y\n" + "x\n" * 10),
]


def random_wheels(random, folder, *, binary):
    old, new = random_change(random)
    pairs = random.sample(PAIRS, 5) + [(b"\0" + random.randbytes(99), b"\0\1")] * binary
    for number, contents in enumerate(pairs):
        for files, content in zip((old, new), contents, strict=True):
            files |= {} if content is None else {f"demo/f{number}.py": content}
    old["DATA/scripts/run"] = new["DATA/scripts/run"] = "#!python\n"
    executable = random.sample(sorted(old), 2)
    return [
        with_modes(path, [name for name in executable if random.random() < 0.7])
        for path in wheels(folder, old, new)
    ]


@pytest.mark.parametrize("style", ["package", "git"])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_only_a_diff_that_gives_the_new_wheel_passes(tmp_path, seed, style):
    random = Random(seed)
    pair = random_wheels(random, tmp_path / "wheels", binary=style == "git")
    old, new = map(applier.files_of, pair)
    diff = from_bytes(cli("diff", *pair, "--style", style).data)

    def judged(text):
        (tmp_path / "x.diff").write_bytes(to_bytes(text))
        options = "--strict", "--ignore=invalid-wheel"  # uv refuses a name with a tab.
        return cli("check", tmp_path / "x.diff", "--wheels", tmp_path / "wheels", *options)

    assert applier.gives(to_bytes(diff), old, new)
    assert judged(diff).status == 0, judged(diff).out
    false = 0
    for _ in range(FORGERIES):
        forged, ways = Forger(random, diff, old | new).forge()
        if not applier.gives(to_bytes(forged), old, new) or misleads(forged):
            false += 1
            assert judged(forged).status != 0, (ways, tmp_path / "x.diff")
    assert false > FORGERIES / 2
