"""Where an identifier in a hunk is in the working file, and where nothing may be asked."""

import pytest

from support.builders import write
from support.client import Client, position
from support.git import commit, git

OLD = "import os\n\ndef main():\n\tfirst = 1\n\tsecond = 2\n\treturn first\n"
NEW = OLD.replace("second = 2", "second = '🌊é' + greet(first)")
PLAIN = (
    "--- a/{0}\n+++ b/{0}\n@@ -3,4 +3,4 @@\n def main():\n \tfirst = 1\n"
    "-\tsecond = 2\n+\tsecond = '🌊é' + greet(first)\n \treturn first\n"
)
GREET = len("\tsecond = '🌊é' + ".encode("utf-16-le")) // 2


@pytest.fixture
def ask(tmp_path):
    """Gives the line and column in the working file for the first such word in a diff."""
    clients = []

    def ask(diff, word, unsaved=None, trusted=True):
        clients.append(client := Client())
        capabilities = {"experimental": {"hunkwise": {"unsavedText": True}}}
        client.start(tmp_path, capabilities, initializationOptions={"trusted": trusted})
        client.answers["hunkwise/unsavedText"] = unsaved
        uri = client.open(tmp_path / "change.diff", diff)
        before = diff[: diff.index(word)].split("\n")
        at = position(len(before) - 1, len(before[-1].encode("utf-16-le")) // 2)
        found = client.command("sourcePosition", uri=uri, position=at)
        return found and (found["position"]["line"], found["position"]["character"])

    yield ask
    for client in clients:
        client.stop()


@pytest.fixture(params=["repository", "tree"])
def diff(request, tmp_path):
    if request.param == "tree":
        return PLAIN.format("app.py")
    for content in (OLD, NEW):
        commit(tmp_path, {"app.py": content})
    return git(tmp_path, "show").stdout.decode()


@pytest.mark.parametrize(
    ("working", "word", "expected"),
    [
        (NEW, "greet", (4, GREET)),
        (NEW, "second = 2", None),
        ("\ufeff# One\n# Two\n" + NEW.replace("\n", "\r\n"), "greet", (6, GREET)),
        (OLD, "return", (5, 1)),
        (OLD, "greet", None),
        ("def other():\n\tsecond = '🌊é' + greet(first)\n\treturn second\n", "greet", None),
    ],
)
def test_only_the_same_code_is_found(tmp_path, ask, diff, working, word, expected):
    (tmp_path / "app.py").write_bytes(working.encode())
    assert ask(diff, word) == expected


def test_unsaved_text_outranks_the_disk(tmp_path, ask, diff):
    write(tmp_path, {"app.py": NEW})
    assert ask(diff, "greet", unsaved="# New\n" + NEW) == (5, GREET)


@pytest.mark.parametrize(
    ("path", "beside"),
    [
        ("lib/site-packages/app.py", "other"),
        ("node_modules/app/app.py", "other"),
        ("vendor/app/app.py", "vendor/app-1.dist-info/RECORD"),
        ("app/app.py", "app/PKG-INFO"),
    ],
)
def test_packages_are_left_alone(tmp_path, ask, path, beside):
    write(tmp_path, {path: NEW, beside: ""})
    assert ask(PLAIN.format(path), "greet") is None


def test_links_and_untrusted_workspaces_are_left_alone(tmp_path, ask):
    write(tmp_path, {"real/app.py": NEW})
    (tmp_path / "link").symlink_to("real")
    assert ask(PLAIN.format("real/app.py"), "greet") == (4, GREET)
    assert ask(PLAIN.format("link/app.py"), "greet") is None
    assert ask(PLAIN.format("real/app.py"), "greet", trusted=False) is None
