"""`check` and `summary` of a series, with quilt as the oracle."""

import difflib
import gzip
import os
import random
import textwrap

import pytest

from support.builders import write
from support.checks import check, cli, summary
from support.quilt import conflicting_series, quilt

SEEDS = int(os.environ.get("HUNKWISE_TEST_SEEDS", "8"))


def change(old, new, name="a/f"):
    return f"--- {name}\n+++ {name}\n@@ -1 +1 @@\n-{old}\n+{new}\n"


def statuses(*arguments):
    return [patch["status"] for patch in summary(*arguments)["patches"]]


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("path", ["patches/series", "patches", "."])
def test_patches_of_any_name_are_checked_in_order_with_their_options(root, path):
    patches = {"z": change(1, 2), "sub/y.txt": change(3, 2), "a.patch": change(3, 4, "f"), "e": ""}
    write(root / "patches", patches | {"series": "z\nsub/y.txt -R\na.patch -p0 # why\ne\n"})
    write(root, {"f": "1\n"})
    result = check(path, "--root", ".", "--strict")
    assert (result.status, result.json) == (0, [])
    lines = [line.partition(":")[0] for line in result.err.splitlines() if ": applies" in line]
    assert lines == [f"patches/{name}" for name in patches]
    found = summary(path, "--root", ".")
    assert (found["verdict"], [file["rank"] for file in found["files"]]) == ("verified", [1, 2, 3])
    assert quilt(root, "push", "-a").returncode == 0


@pytest.mark.parametrize("tree", [(), ("--root", ".")])
@pytest.mark.parametrize(
    ("series", "codes", "status"),
    [
        ("a.patch\n#b.patch\n", [], 0),
        ("a.patch\n", ["unlisted-patch"], 0),
        ("a.patch\ngone.patch\n# b.patch: later\n", ["missing-patch"], 1),
        ("a.patch\n./a.patch # b.patch\n", ["invalid-series"], 1),
        ("a.patch\n../f # b.patch\n", ["invalid-series"], 1),
        ("a.patch\nprose # b.patch\n", ["refused-patch"], 1),
    ],
)
def test_a_series_is_held_against_its_folder(root, series, codes, status, tree):
    patches = {"a.patch": change(1, 2), "b.patch": change(8, 9), "prose": "To do\n"}
    write(root / "patches", patches | {"series": series})
    write(root, {"f": "1\n"})
    result = check("patches", *tree)
    assert (result.codes, result.status) == (codes, status)
    assert ("a.patch: applies" in result.err) == bool(tree)


def test_another_file_named_series_is_left_alone(root):
    write(root, {"data/series": "1 2 3\n", "data/a.patch": change(1, 2), "f": "1\n"})
    assert check("data", "--root", ".").json == []
    assert statuses("data", "--root", ".") == statuses("data/a.patch", "--root", ".") == ["applies"]
    assert statuses("data/a.patch") == []


@pytest.mark.parametrize("command", ["check", "summary", "summary --format markdown"])
def test_whole_output(root, command, snapshot):
    write(conflicting_series(root), {"patches/series": "notes.patch\ntimeout.patch\ngone.patch\n"})
    assert cli(*command.split(), "patches/series", "--root", ".").out == snapshot


def edited(lines, chance):
    at = chance.randrange(len(lines))
    fresh = [f"new {chance.random()}\n" for _ in range(chance.randint(1, 2))]
    return [*lines[:at], *fresh, *lines[at + chance.randint(0, 1) :]]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_statuses_agree_with_quilt_on_a_drifted_tree(root, seed):
    chance = random.Random(seed)
    base = {name: [f"{name} {number % 45}\n" for number in range(60)] for name in "fg"}
    files, series = dict(base), []
    for number in range(4):
        name, is_reversed = chance.choice("fg"), chance.random() < 0.2
        sides = files[name], edited(edited(files[name], chance), chance)
        files[name] = sides[1]
        diff = difflib.unified_diff(*sides[:: -1 if is_reversed else 1], f"a/{name}", f"b/{name}")
        write(root, {f"patches/{number}.patch": "".join(diff)})
        series.append(f"{number}.patch{' -R' * is_reversed}\n")
    write(root, {name: "".join(edited(lines, chance)) for name, lines in base.items()})
    write(root, {"patches/series": "".join(series)})

    seen, expected = [], []
    for _ in series:
        seen.append(statuses("patches/series", "--root", "."))
        push = quilt(root, "push")
        expected.append(
            "refused" if push.returncode else "offset" if "offset" in push.stdout else "applies"
        )
        if push.returncode:
            break
    for pushed, found in enumerate(seen):
        assert found[:pushed] == ["already applied"] * pushed
        rest = found[pushed : len(expected)]
        assert [s if s in ("applies", "offset") else "refused" for s in rest] == expected[pushed:]


UNREAD = {
    "indented": textwrap.indent(change(1, 2), "  "),
    "only ---": change(1, 2).replace("+++ a/f\n", ""),
    "only +++": change(1, 2).replace("--- a/f\n", ""),
}


@pytest.mark.parametrize("patch", UNREAD.values(), ids=UNREAD)
def test_what_was_not_read_is_no_conflict_and_nor_is_what_builds_on_it(root, patch):
    patches = {"a": patch, "b": change(2, 3), "c": change(3, 4), "d": change(8, 9, "a/other")}
    write(root / "patches", patches | {"series": "a\nb\nc\nd\n"})
    write(root, {"f": "1\n", "other": "7\n"})
    assert statuses("patches", "--root", ".") == [*["not checked"] * 3, "conflicts"]
    assert [quilt(root, "push").returncode for _ in patches] == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("patch", "status"),
    [
        (change("caf\ufffd", 2), "not checked"),
        (change("caf\ufffd", 2) + change(8, 9, "a/g"), "conflicts"),
        (f"Like\n{textwrap.indent(change(5, 6, 'a/h'), '  ')}{change(7, 8, 'a/g')}", "not checked"),
        (f"Like\n{textwrap.indent(change(5, 6, 'a/h'), '  ')}{change(8, 9, 'a/g')}", "conflicts"),
        ("@@ -1 +1 @@\n-7\n+8\n", "conflicts"),
    ],
)
def test_only_a_refusal_that_was_seen_is_a_conflict(root, patch, status):
    write(root, {"patches/series": "a\n", "patches/a": patch})
    write(root, {"f": b"caf\xe9\n", "g": "7\n", "h": "5\n"})
    assert statuses("patches", "--root", ".") == [status]
    assert summary("patches", "--root", ".")["verdict"] != "verified"


def test_what_may_build_on_a_compressed_patch_is_no_conflict(root):
    patches = {"a.gz": gzip.compress(change(1, 2).encode()), "b": change(2, 3)}
    write(root / "patches", patches | {"series": "a.gz\nb\n"})
    write(root, {"f": "1\n"})
    assert [item["code"] for item in check("patches", "--root", ".").json] == ["not-checked"] * 2
    assert statuses("patches", "--root", ".") == ["not checked"]
    assert quilt(root, "push", "-a").returncode == 0
