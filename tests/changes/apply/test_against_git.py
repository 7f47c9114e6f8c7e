"""Seeded property tests, with real git as the oracle."""

import os
import re
from random import Random

import pytest

from hunkwise.ide.code_actions import rewrites
from hunkwise.syntax.document import Document
from hunkwise.text import from_bytes, to_bytes
from support.builders import write
from support.checks import analyse, fixed, problems
from support.git import commit, edited, git, random_change, read_tree

pytestmark = pytest.mark.parametrize(
    "seed", range(int(os.environ.get("HUNKWISE_TEST_SEEDS", "25")))
)


@pytest.fixture
def random(seed):
    return Random(seed)


@pytest.fixture
def change(random, tmp_path):
    old, new = random_change(random)
    commit(tmp_path / "repo", old)
    commit(tmp_path / "repo", new, "Change things\n\n- one\n- two\n\n--- and a rule")
    return old, new


def diff(tmp_path, *command):
    command = command or ("diff", "-M", "HEAD~", "HEAD")
    return from_bytes(git(tmp_path / "repo", *command).stdout)


def applied(folder, files, patch):
    folder.mkdir()
    git(write(folder, files), "apply", "--allow-empty", stdin=to_bytes(patch))
    return {path: content.decode() for path, content in read_tree(folder).items()}


def test_diffs_parse_to_gits_numstat(change, tmp_path):
    raw = diff(tmp_path, "diff", "-M", "--numstat", "-z", "HEAD~", "HEAD")
    entries = re.findall(r"(\d+)\t(\d+)\t(?:\0[^\0]*\0)?([^\0]*)\0", raw)
    expected = [(int(added), int(removed), path) for added, removed, path in entries]
    for command in (
        ["show"],
        ["show", "-U0"],
        ["show", "--no-prefix"],
        ["format-patch", "-1", "--stdout"],
    ):
        text = diff(tmp_path, *command, "-M")
        assert [(s.added, s.removed, s.path) for s in Document.of(text).sections] == expected
        assert problems(text) == []


def test_a_spoiled_count_is_restored_byte_for_byte(change, random, tmp_path):
    for patch in (
        diff(tmp_path) + "\n" * random.randint(0, 2),
        diff(tmp_path, "format-patch", "-1", "--stdout"),
    ):
        for header in re.finditer(r"(?m)^@@ -\d+((?:,\d+)?) \+\d+((?:,\d+)?) @@", patch):
            side = random.choice((1, 2))
            count = int(header[side][1:] or 1)
            wrong = random.choice([n for n in range(max(0, count - 3), count + 4) if n != count])
            spoiled = f"{patch[: header.start(side)]},{wrong}{patch[header.end(side) :]}"
            assert [found.code for found in problems(spoiled)] == ["hunk-count"], (header[0], wrong)
            # Where git can read it too, the text alone may not say which reading is meant.
            read = git(tmp_path, "apply", "--numstat", stdin=to_bytes(spoiled), check=False)
            assert fixed(spoiled, unsafe=not read.returncode) == patch, (header[0], side, wrong)


def rewritten(patch, title, line):
    document = Document.of(patch)
    action = next((a for a in rewrites(document, line) if a.title == title), None)
    return str(document.text.edited(action.edits)) if action else patch


def test_split_hunks_apply_to_the_same_result(change, tmp_path):
    old, new = change
    patch = diff(tmp_path)
    for _ in range(3):
        for section in reversed(Document.of(patch).sections):
            for hunk in reversed(section.hunks):
                patch = rewritten(patch, "Split this hunk", hunk.line)
    assert problems(patch) == []
    assert applied(tmp_path / "split", old, patch) == new


def test_a_reversed_patch_undoes_the_change(change, tmp_path):
    old, new = change
    patch = diff(tmp_path)
    for section in reversed(Document.of(patch).sections):
        patch = rewritten(patch, "Reverse this file's changes", section.start)
    assert problems(patch) == []
    assert applied(tmp_path / "reversed", new, patch) == old


def test_removing_a_hunk_leaves_the_others_exactly_in_place(change, random, tmp_path):
    old, _ = change
    patch = diff(tmp_path)
    hunks = [hunk for section in Document.of(patch).sections for hunk in section.hunks]
    shorter = rewritten(patch, "Remove this hunk", random.choice(hunks).line) if hunks else patch
    after = applied(tmp_path / "shorter", old, shorter)
    for section in analyse(shorter).document.sections:
        for hunk in section.hunks if section.new_path else ():
            body = shorter.split("\n")[hunk.body : hunk.end]
            lines = after[section.new_path].split("\n")[hunk.new_start - 1 :][: hunk.new_count]
            assert lines == [line[1:] for line in body if line[0] in " +"]
    assert len(hunks) - bool(hunks) == len(re.findall("(?m)^@@", shorter))


def test_fixes_converge(change, random, tmp_path):
    root = write(
        tmp_path / "drifted", {path: edited(random, text) for path, text in change[0].items()}
    )
    lines = diff(tmp_path).split("\n")
    for _ in range(4):
        at = random.randrange(len(lines))
        lines[at : at + 1] = random.choice(
            [[], [lines[at]] * 2, [lines[at][1:]], ["+new", lines[at]]]
        ) or [""]
    for unsafe in (False, True):
        once = fixed("\n".join(lines), unsafe=unsafe, root=root)
        assert fixed(once, unsafe=unsafe, root=root) == once
