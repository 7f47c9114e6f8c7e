"""A small repository with a history and a staged change, for the places where git shows diffs."""

from pytest import MonkeyPatch

from support.builders import write
from support.git import commit, git

GREET = "def greet(name):\n    text = 'Hello'\n    return text + name\n"
QUOTING = "Greet warmly\n\nIt was:\n\n--- a/greet.py\n+++ b/greet.py\n@@ -1,7 +1,9 @@\n-Hello\n"
"""A message that quotes a damaged hunk."""


def history(folder):
    """Three commits, whose ids are always the same."""
    files = {"greet.py": GREET, "README": "Greets.\n"}
    steps = {
        "Start": {},
        "Greet warmly": {"greet.py": GREET.replace("Hello", "Howdy"), "notes.txt": "Be warm.\n"},
        "Add a farewell": {
            "greet.py": GREET.replace("Hello", "Howdy") + "\n\ndef part():\n    return 'Bye'\n",
            "tests/test_part.py": "from greet import part\n",
        },
    }
    with MonkeyPatch.context() as patch:
        for who in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{who}_DATE", "2024-01-01T00:00:00Z")
        for subject, changed in steps.items():
            commit(folder, files := files | changed, subject)
    return folder


def stage(folder):
    write(folder, {"README": "Greets, and parts.\n"})
    git(folder, "add", "README")
    return folder


def draft(folder, *options):
    """Have `git commit -v` write its message file, and give up the commit."""
    with MonkeyPatch.context() as patch:
        patch.setenv("GIT_EDITOR", "true")
        git(folder, "commit", "-v", *options, check=False)
    return folder / output(folder, "rev-parse", "--git-path", "COMMIT_EDITMSG").decode().strip()


def output(folder, *arguments):
    return git(folder, *arguments).stdout
