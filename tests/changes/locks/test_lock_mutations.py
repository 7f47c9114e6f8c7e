"""Random edits to a lock: reading never fails, and never passes over one that matters."""

import os
import random
import re
import subprocess

import pytest

from hunkwise.changes.locks.approvals import needs
from support.builders import write as write_files
from support.locks import (
    LAYOUTS,
    REPOSITORIES,
    WRITERS,
    assert_lines_are_shared_out,
    lock_diff,
    made_up,
    pip_pylock,
    read_diff,
)

ROUNDS = int(os.environ.get("HUNKWISE_TEST_SEEDS", "25"))
TAGS = [f"cp31{minor}-abi3-win32" for minor in range(8)]
RELEASES = [made_up(name, "1.0", TAGS[: 1 + at * 2]) for at, name in enumerate("abcd")]
PIECES = [*"\"'[]{}=,.#\\ \t\f\r\n-@:/0é\udcff", '"""', "[[package]]\n", " = 1\n", "9" * 5000]
PIECES += ["\nname = 1\n", "\nwheels = 1\n", "\nsource = []\n", "\n[package.source]\n", "\n--hash"]
VALUE = re.compile(r"(?<=sha256[:])\w+|(?<=sha256 = \")\w+|(?<=https://)\w+|(?<=[\"=]1\.)0\b")


def readings(path, old, new):
    for context in (0, 3):
        if diff := lock_diff(path, old, new, context):
            for whole in (None, (old, new)):
                lock = read_diff(diff, whole)
                if lock:
                    assert_lines_are_shared_out(diff, lock)
                yield diff, lock


def damaged(chance, text):
    for _ in range(chance.randint(1, 3)):
        if chance.random() < 0.5:
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(PIECES) + text[at + chance.choice([0, 1, 9]) :]
        else:
            lines = text.split("\n")
            line = lines.pop(chance.randrange(len(lines)))
            for _ in range(chance.randrange(3)):
                lines.insert(chance.randrange(len(lines)), line)
            text = "\n".join(lines)
    return text.removesuffix("\n") + "\n"


@pytest.mark.parametrize("path", WRITERS)
def test_damage_is_read_and_every_line_is_accounted_for(path):
    chance, text = random.Random(path), WRITERS[path](RELEASES)
    for _ in range(150):
        old = damaged(chance, text) if chance.random() < 0.3 else text
        for _, lock in readings(path, old, damaged(chance, text)):
            if lock:
                words = [*lock.unknowns, *(item.message for item in lock.faults + lock.signals)]
                assert all(sentence.isprintable() for sentence in words)


@pytest.mark.parametrize("path", WRITERS)
def test_no_changed_hash_url_or_version_is_passed_over(path):
    chance, old = random.Random(path), WRITERS[path](RELEASES)
    values = [found for found in VALUE.finditer(old) if "lock-" not in old[: found.start()][-20:]]
    assert len(values) > 20
    for found in values:
        new = old[: found.start()] + ("7" * len(found[0])) + old[found.end() :]
        for diff, lock in readings(path, old, new):
            assert lock.packages or lock.unknowns, diff
            assert lock.signals or lock.faults or lock.unknowns or found[0] == "0", diff
            assert not lock.reformatted, diff
        for diff, lock in readings(path, old, damaged(chance, new)):
            assert not lock.is_only_reformatted, diff
            assert lock.packages or lock.unknowns or lock.signals, diff


def fails(lock):
    """Whether `check` fails for it, where the project keeps approvals and has none yet."""
    return bool(lock and (lock.blind_spots or any(any(needs(each)) for each in lock.packages)))


def varied_lock(path, write, without=""):
    """Of packages with one file or many, from two indexes, and with tables after their files."""
    releases = [made_up(name, "1.0", TAGS[: at % 3 * 2]) for at, name in enumerate("abcde")]
    releases[1:3] = [release._replace(index="https://x.test/simple") for release in releases[1:3]]
    if write is pip_pylock:
        releases = [made_up(name, "1.0", TAGS[: 1 + at % 2]) for at, name in enumerate("abcde")]
    text = write([release for release in releases if release.name != without])
    extras = '[package.extras]\nx = ["y"]\nz = ["y"]\n\n'
    text = text.replace("[package.source]", f"{extras}[package.source]")
    tool = FROM_GIT[path] * (without != "tool")
    return (
        text.replace("\n[metadata]\n", f"{tool}\n[metadata]\n") if "poetry" in path else text + tool
    )


FROM_GIT = {
    path: "\n" * (path != "requirements.txt") + template.format("https://x.test/tool", "a" * 40)
    for path, template in REPOSITORIES.items()
}


@pytest.mark.parametrize(("path", "write"), LAYOUTS)
def test_hunks_pass_no_deletion_that_the_whole_files_fail(path, write):
    chance, old = random.Random(path), varied_lock(path, write)
    lines, failed = old.splitlines(keepends=True), 0
    cuts = [(at, at + size) for at in range(len(lines)) for size in range(1, 21)]
    for start, stop in chance.sample(cuts, min(len(cuts), 6 * ROUNDS)):
        new = "".join(lines[:start] + lines[stop:])
        whole = new and read_diff(lock_diff(path, old, new), (old, new), keeps_approvals=True)
        if fails(whole) and "The new lock is not valid TOML" not in whole.unknowns:
            failed += 1
            for context in (0, 1, 3):
                diff = lock_diff(path, old, new, context)
                assert fails(read_diff(diff, keeps_approvals=True)), diff
    assert failed > 3


def git_diff(folder, path, old, new, context):
    write_files(folder, {f"a/{path}": old, f"b/{path}": new})
    words = ["git", "diff", "--no-index", "--no-prefix", f"-U{context}", f"a/{path}", f"b/{path}"]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    ("path", "write", "context"),
    [(*layout, 3) for layout in LAYOUTS] + [("requirements.txt", WRITERS["requirements.txt"], 0)],
)
def test_a_plain_removal_needs_nothing(tmp_path, path, write, context):
    for name in (*"abcde", "tool"):
        diff = git_diff(
            tmp_path, path, varied_lock(path, write), varied_lock(path, write, name), context
        )
        assert not fails(read_diff(diff, keeps_approvals=True)), diff


@pytest.mark.parametrize(
    ("path", "removed", "context"),
    [
        ("poetry.lock", r'\[package.source\]\ntype = "legacy"\n.*\n.*\n\n', 3),
        ("poetry.lock", r'\[package.source\]\ntype = "git"\n.*\n.*\n.*\n', 2),
        ("poetry.lock", r"files = \[\n.*\n\]\n", 3),
        ("poetry.lock", r"\[package.extras\]\n.*\n.*\n\n\[package.source\]\n", 3),
        ("requirements.txt", r" +--hash.*\n", 0),
    ],
)
def test_a_removed_source_or_last_hash_asks_for_the_whole_lock(path, removed, context):
    old = varied_lock(path, WRITERS[path])
    diff = lock_diff(path, old, re.sub(removed, "", old, count=1), context)
    assert "--repo" in read_diff(diff).blind_spots[0]
