"""A refresh gives the result of a three-way merge, or declines."""

import os
import subprocess
from itertools import pairwise
from random import Random

import pytest

from hunkwise.changes.apply.merge import Change, Declined, Merger, Piece, Reason
from support.builders import write
from support.checks import check, findings, fixed, problems
from support.git import git
from support.needs import program, shared

SEEDS = int(os.environ.get("HUNKWISE_TEST_SEEDS", "25"))
FILE = "".join(f"line {number}\n" for number in range(1, 41))
COMMON = [
    "\tint status = 0;",
    "\tlock(q);",
    "\tunlock(q);",
    "\tif (!job)",
    "\t\treturn;",
    "",
    "\t}",
]


def prepare(folder, old, new, other):
    """git's patch from `old` to `new`, beside a file that holds `other`."""
    write(folder, {"a/f": old, "b/f": new, "f": other})
    return git(
        folder, "diff", "--no-index", "--no-prefix", "a/f", "b/f", check=False
    ).stdout.decode()


def applied(folder, patch):
    """The file after `git apply`. GNU patch must give the same, with no fuzz and no offset."""
    command = [
        program("patch", "your system's package manager"),
        "--binary",
        "-fF0",
        "-o",
        "out",
        "f",
    ]
    said = subprocess.run(
        command, cwd=folder, input=patch.encode(), capture_output=True, check=True
    )
    assert b"Hunk" not in said.stdout
    git(folder, "apply", stdin=patch.encode())
    assert (folder / "out").read_bytes() == (folder / "f").read_bytes()
    return (folder / "f").read_bytes().decode()


def merged(folder):
    merge = git(folder, "merge-file", "-p", "f", "a/f", "b/f", check=False)
    return None if merge.returncode else merge.stdout.decode()


def code(random):
    sameness = random.choice([0, 0.4, 0.7])
    lines = []
    for number in range(random.randint(1, 8)):
        body = [statement(random, sameness) for _ in range(random.randint(2, 10))]
        lines += [f"void job_{number}(struct queue *q)", "{", *body, "}", ""]
    return lines[:-1]


def statement(random, sameness):
    return random.choice(COMMON) if random.random() < sameness else f"\tstep({random.random()});"


def edited(random, lines, times):
    lines = lines.copy()
    for _ in range(times):
        at = random.randint(0, len(lines))
        fresh = [statement(random, 0.2) for _ in range(random.randint(0, 2))]
        lines[at : at + random.randint(0, 2)] = fresh
    return lines


def changes_of(patch):
    return [line for line in patch.split("\n") if line.startswith(("-", "+"))]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_refresh_is_the_merge_or_is_declined(tmp_path, seed):
    random = Random(seed)
    ending, is_cut = random.choice(["\n", "\n", "\r\n"]), random.random() < 0.2
    for _ in range(40):
        base = code(random)
        versions = base, *(edited(random, base, random.randint(1, most)) for most in (3, 5))
        patch = prepare(tmp_path, *(ending.join(v) + ending * (not is_cut) for v in versions))
        if any(found.fix for found in problems(patch, root=tmp_path) if patch):
            break
    else:
        pytest.fail("nothing was ever refreshed")
    refreshed = fixed(patch, unsafe=True, root=tmp_path)
    assert refreshed != patch
    remaining = iter(changes_of(patch))
    assert all(line in remaining for line in changes_of(refreshed))
    if left := problems(refreshed, root=tmp_path):
        assert not any(found.fix for found in left)
        return
    expected = merged(tmp_path)
    result = applied(tmp_path, refreshed)
    if expected is None:
        assert neighbours(patch) <= neighbours(refreshed)
    else:
        assert result == expected


def with_base(folder):
    git(folder, "init", "-q")
    git(folder, "hash-object", "-w", "a/f")


@pytest.mark.parametrize("seed", range(SEEDS))
def test_with_its_old_blob_a_refresh_is_the_merge_or_is_declined(tmp_path, seed):
    random = Random(seed)
    for _ in range(40):
        base = code(random)
        versions = base, *(edited(random, base, random.randint(1, most)) for most in (3, 5))
        patch = prepare(tmp_path, *("\n".join(version) + "\n" for version in versions))
        with_base(tmp_path)
        refreshed = fixed(patch, unsafe=True, root=tmp_path) if patch else patch
        if problems(patch, root=tmp_path) and not problems(refreshed, root=tmp_path):
            break
    else:
        pytest.fail("nothing was ever refreshed")
    expected, result = merged(tmp_path), applied(tmp_path, refreshed)
    assert result == expected if expected else neighbours(patch) <= neighbours(refreshed)


def test_the_old_blob_tells_twins_apart(tmp_path):
    def twin(name, first="open()"):
        head = "".join(f"    {name}_{number}()\n" for number in range(4))
        return f"{head}    {first}\n    a()\n    b()\n    send(1)\n    c()\n    d()\n    e()\n"

    old = twin("x") + twin("y")
    other = twin("x", "begin()") + twin("y", "start()")
    patch = prepare(tmp_path, old, twin("x") + twin("y").replace("(1)", "(2)"), other)
    assert "two places in the file are alike" in problems(patch, root=tmp_path)[0].message
    with_base(tmp_path)
    expected = merged(tmp_path)
    assert applied(tmp_path, fixed(patch, unsafe=True, root=tmp_path)) == expected


def neighbours(patch):
    """The pairs of adjacent lines in hunks, of which one at least is added or removed."""
    lines = [line for line in patch.split("\n")[4:] if not line.startswith("\\")]
    marks = {"+ ", " +", "- ", " -", "++", "--", "-+"}
    return {(first, second) for first, second in pairwise(lines) if first[:1] + second[:1] in marks}


def replaced(*numbers, by="changed", within=FILE):
    for number in numbers:
        within = within.replace(f"line {number}\n", f"{by} {number}\n")
    return within


def theirs(*numbers):
    return replaced(*numbers, by="theirs")


@pytest.mark.parametrize(
    ("new", "other"),
    [
        pytest.param(replaced(10), "top\n" + theirs(8), id="context"),
        pytest.param(replaced(2), "top\n" + FILE, id="no longer at the start"),
        pytest.param(replaced(39), theirs(37) + "more\n", id="no longer at the end"),
        pytest.param(FILE + "end", theirs(38), id="no final newline"),
        pytest.param(replaced(38), FILE[:-1], id="final newline lost"),
        pytest.param(replaced(10, 18), FILE.replace("line 13\nline 14\n", ""), id="hunks meet"),
        pytest.param(replaced(10, 16), FILE.replace("line 13\n", "x\n" * 9), id="a hunk parts"),
        pytest.param(replaced(10, 30), replaced(10, within=theirs(28)), id="one is applied"),
    ],
)
def test_refreshed(tmp_path, new, other):
    refreshed = fixed(prepare(tmp_path, FILE, new, other), unsafe=True, root=tmp_path)
    assert findings(refreshed, root=tmp_path) == []
    expected = merged(tmp_path)
    assert applied(tmp_path, refreshed) == expected


def test_a_patch_saved_with_crlf_stays_so(tmp_path):
    patch = prepare(tmp_path, FILE, replaced(10), theirs(8))
    expected = fixed(patch, unsafe=True, root=tmp_path).replace("\n", "\r\n")
    write(tmp_path, {"f": theirs(8).replace("\n", "\r\n")})
    assert fixed(patch.replace("\n", "\r\n"), unsafe=True, root=tmp_path) == expected


def test_a_checkout_with_crlf_gets_a_patch_without(tmp_path):
    patch = prepare(tmp_path, FILE, replaced(10), theirs(8))
    expected = fixed(patch, unsafe=True, root=tmp_path)
    git(tmp_path, "init", "-q")
    write(tmp_path, {"f": theirs(8).replace("\n", "\r\n"), ".gitattributes": "f eol=crlf\n"})
    assert fixed(patch, unsafe=True, root=tmp_path) == expected
    git(tmp_path, "apply", stdin=expected.encode())


@pytest.mark.parametrize(
    ("other", "why"),
    [
        (theirs(10), "a line that it removes has changed"),
        (FILE.replace("line 10", " line 10"), "a line that it removes has changed"),
        (theirs(11), "the lines next to its change have changed"),
        (theirs(8) * 2, "two places in the file are alike"),
        ("other\n", "no place in the file is enough like it"),
    ],
)
def test_declined(tmp_path, other, why):
    [found] = problems(prepare(tmp_path, FILE, replaced(10), other), root=tmp_path)
    assert (found.fix, found.message.partition(". Cannot refresh the hunk: ")[2]) == (None, why)


def test_the_function_name_chooses_the_place_and_stays_true(tmp_path):
    body = "".join(f"\tstep({number});\n" for number in range(12))
    old, other = f"int pause(void)\n{body}", body.replace("(4)", "(four)")
    both = f"int cancel(void)\n{other}int pause(int how)\n{other}"
    patch = prepare(tmp_path, old, old.replace("(6)", "(six)"), both)
    assert "@@ -18,7 +18,7 @@ int pause(int how)\n" in fixed(patch, unsafe=True, root=tmp_path)
    write(tmp_path, {"f": f"int cancel(void)\n{other}"})
    assert fixed(patch, unsafe=True, root=tmp_path) == patch


def test_a_far_copy_is_not_preferred_to_a_fair_place_nearby():
    old = ["first\n", "\n", "unlock\n", "unlock\n", "}\n"]
    lines = ["other\n", *old[1:], *FILE.splitlines(True), *old]
    found = Merger(lines).merge(Piece(old, [Change(3, 3, ["new\n"])], 0))
    assert found.reason is Reason.PLACES_ALIKE


@pytest.mark.parametrize("name", ["function-gone", "other-indent"])
def test_no_fix_is_advertised(name):
    case = shared(f"cases/applying/{name}")
    [found] = check(case / "in.patch", "--root", case / "tree").json
    assert (found["code"], found["fix"]) == ("context-mismatch", None)
    assert "Cannot refresh the hunk" in found["message"]


def test_a_declined_hunk_has_its_region():
    piece = Piece(FILE.splitlines(True)[6:13], [Change(3, 4, ["ten\n"])], 0)
    lines = theirs(10).replace("line 12\n", "extra\nline 12\n").splitlines(True)
    assert Merger(lines).merge(piece) == Declined(Reason.REMOVED_LINE_CHANGED, range(6, 14))


@pytest.mark.parametrize("other", [FILE, theirs(8), theirs(28)], ids=["offset", "first", "second"])
def test_each_move_is_reported_once(tmp_path, other):
    path = tmp_path / "in.patch"
    path.write_text(prepare(tmp_path, FILE, replaced(10, 30), "a\nb\n" + other))
    assert "move line 7 to 9" in check(path, "--root", tmp_path).json[0]["fix"]["title"]
    told = check(path, "--root", tmp_path, "--fix", "--unsafe-fixes").err.splitlines()
    assert [line for line in told if "moved" in line] == [
        f"hunkwise: {path}: moved the hunk at line {old} of f to line {old + 2}" for old in (7, 27)
    ]
