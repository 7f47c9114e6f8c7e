"""What a file's lens says of a patch, with git as the oracle."""

import re

import pytest

from hunkwise.ide.code_lens import lenses
from hunkwise.ide.review.review import Review
from hunkwise.sources.review_store import State
from support.builders import numbered, write
from support.checks import analyse
from support.git import commit, git

OLD = numbered(9)
NEW = OLD.replace("line 5", "five")
HEAD = "--- a/src/f\n+++ b/src/f\n"
PATCH = f"{HEAD}@@ -4,3 +4,3 @@\n line 4\n-line 5\n+five\n line 6\n"
OTHER = PATCH.replace("src/f", "g")
CREATES = "--- /dev/null\n+++ b/g\n@@ -0,0 +1 @@\n+a\n"
RENAMES = "diff --git a/g b/h\nsimilarity index 100%\nrename from g\nrename to h\n"


@pytest.fixture
def root(tmp_path):
    commit(tmp_path / "project", {"src/f": OLD, "g": OLD})
    return tmp_path / "project"


def states(patch, workspace, path=None):
    analysis = analyse(patch, guess=workspace, path=path)
    starts = {section.start for section in analysis.document.sections}
    found = (lens for lens in lenses(Review(analysis, State())) if not lens.command)
    titles = (lens.title for lens in found if lens.line in starts)
    return [re.split(" · (?:added|modified|removed|renamed)", title)[0] for title in titles]


CASES = {
    "sound": (PATCH, {}),
    "at an offset": (PATCH, {"src/f": "\n" + OLD}),
    "miscounted": (PATCH.replace("+4,3", "+4,4"), {}),
    "another file is miscounted": (PATCH + OTHER.replace("+4,3", "+4,4"), {}),
    "another file conflicts": (PATCH + OTHER, {"g": OLD.replace("line 4", "x")}),
    "another file is applied": (PATCH + OTHER, {"g": NEW}),
    "saved with CRLF": (PATCH.replace("\n", "\r\n"), {}),
    "no final newline": (PATCH[:-1], {}),
    "gone": (PATCH.replace("src/f", "gone"), {}),
    "rewritten": (PATCH, {"src/f": "other\n"}),
    "new and there": (CREATES, {}),
    "renamed": (RENAMES, {}),
    "applied": (PATCH, {"src/f": NEW}),
    "nameless": (PATCH.removeprefix(HEAD), {}),
    "of another tree": ("".join(PATCH.replace("src/f", f"x{n}") for n in range(9)), {}),
}


@pytest.mark.parametrize("case", CASES)
def test_a_lens_says_applies_only_where_git_does_and_else_why(root, case, snapshot):
    patch, files = CASES[case]
    found = states(patch, write(root, files))
    is_accepted = not git(root, "apply", "--check", stdin=patch.encode(), check=False).returncode
    assert {state[2:].startswith("applies") for state in found} == {is_accepted}
    assert list(dict.fromkeys(found)) == snapshot


@pytest.mark.parametrize("where", [None, "p.patch", "src/p.patch"])
def test_a_subfolder_of_the_repository_may_be_open(root, where):
    assert states(PATCH + OTHER, root / "src", where and root / where) == ["✓ applies"] * 2


def test_a_file_that_is_not_checked_does_not_make_the_patch_refused(root):
    write(root, {"g": OLD.encode().replace(b"line 4", b"line \xe9")})
    first, second = states(PATCH + OTHER.replace("line 4", "line \ufffd"), root)
    assert (first, second.startswith("○ not checked")) == ("✓ applies", True)


def test_your_own_diff_is_in_the_working_tree(root):
    alike = "".join(f"def f{n}():\n{OLD}" for n in range(3))
    commit(root, {"alike": alike, "gone": "a\n", "moved": OLD, "edited": OLD + "x\n"})
    write(root, {"alike": alike.replace("line 5", "five", 1), "edited": NEW, "new": "b\n"})
    (root / "gone").unlink()
    (root / "moved").rename(root / "there")
    git(root, "add", "-A")
    found = states(git(root, "diff", "HEAD").stdout.decode(), root)
    assert found == ["✓ verified against blob ids only · in the working tree"] * 4 + [
        "✓ in the working tree"
    ]
    alone = git(root, "diff", "HEAD", "alike").stdout.decode()
    assert states(alone, root) == found[:1]
    plain = alone[alone.index("--- ") :]
    assert states(plain, root) == ["○ already applied, and would go in a second time"]


def test_a_git_diff_has_its_verdict_and_level(root):
    commit(root, {"src/f": NEW, "g": OLD})
    shown, mail = (
        git(root, *command).stdout.decode()
        for command in (["show"], ["format-patch", "-1", "--stdout", "--zero-commit"])
    )
    assert states(shown, root) == ["✓ verified against the commit"]
    assert states(shown.replace("src/f", "g"), root) == [
        "✗ contradicted by the commit: read it with git show instead"
    ]
    assert states(mail, root) == ["✓ verified against blob ids only · already applied"]
    git(root, "checkout", "-q", "HEAD~")
    assert states(mail, root) == ["✓ verified against blob ids only · applies"]
    assert states(mail.replace("+five", "+5"), root) == ["○ does not match its blob ids · applies"]
