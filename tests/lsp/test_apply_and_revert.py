"""Apply and Revert, held to what git does, and the edits that are not offered."""

import os
from random import Random

import pytest

from hunkwise.lsp.uris import path_of
from support.builders import numbered, write
from support.client import CAPABILITIES
from support.git import commit, git, random_change, read_tree

ABLE = CAPABILITIES | {
    "workspace": {"workspaceEdit": {"resourceOperations": ["create", "rename", "delete"]}},
    "experimental": {"hunkwise": {"unsavedText": True}},
}
COMMAND = "hunkwise.changeMade"
BOM = "\ufeff"
OLD = numbered(20)
NEW = OLD.replace("line 5\n", "five\n").replace("line 18\n", "")
BODY = "    a = 1\n    b = 2\n    c = 3\n    d = 4\n    e = 5\n    f = 6\n    g = 7\n"
ALIKE = "".join(f"def f{number}():\n{BODY}" for number in range(3))


@pytest.fixture
def root(tmp_path):
    return tmp_path / "project"


@pytest.fixture
def server(launch, tmp_path):
    return launch().start(tmp_path, ABLE)


def diff_of(root, old, new, *options):
    """Leave the tree at `old`."""
    commit(root, old)
    commit(root, new)
    patch = git(root, "diff", "-M", *options, "HEAD~", "HEAD").stdout
    git(root, "reset", "-q", "--hard", "HEAD~")
    return patch.decode("utf-8", "replace")


def offered(server, root, patch, line=0):
    actions = server.actions(server.open(root / "p.patch", patch), line, ["refactor"]).values()
    return next((a for a in actions if a.get("command", {}).get("command") == COMMAND), None)


def take(server, action):
    """Do as an editor does, save, and give what the server says."""
    edit = action.get("edit", {})
    texts = [{"textDocument": {"uri": u}, "edits": e} for u, e in edit.get("changes", {}).items()]
    for step in edit.get("documentChanges", texts):
        if step.get("kind") == "delete":
            path_of(step["uri"]).unlink()
        elif step.get("kind") == "create":
            write(path_of(step["uri"]), {"": ""})
        elif step.get("kind") == "rename":
            os.renames(path_of(step["oldUri"]), path_of(step["newUri"]))
        else:
            [change], path = step["edits"], path_of(step["textDocument"]["uri"])
            stored = path.read_bytes().decode()
            lines = stored.removeprefix(BOM).split("\n")
            start, end = (
                sum(len(line) + 1 for line in lines[: at["line"]]) + at["character"]
                for at in (change["range"]["start"], change["range"]["end"])
            )
            text, mark = "\n".join(lines), BOM * stored.startswith(BOM)
            path.write_bytes((mark + text[:start] + change["newText"] + text[end:]).encode())
    server.request("workspace/executeCommand", action["command"])
    return server.wait_for("window/showMessage")["message"]


def encoded(files):
    return {path: content.encode() for path, content in files.items()}


KINDS = {
    "new": ({}, {"d/n": "a\nb\n"}),
    "new and empty": ({}, {"n": ""}),
    "deleted": ({"f": "a\nb"}, {}),
    "renamed": ({"f": OLD}, {"d/g": OLD}),
    "renamed and edited": ({"f": OLD}, {"g": NEW}),
    "copied and edited": ({"f": OLD}, {"f": OLD, "g": NEW}),
    "edited": ({"f": OLD}, {"f": NEW}),
    "emptied": ({"f": OLD}, {"f": ""}),
    "after a BOM": ({"f": BOM + "a\nb\n"}, {"f": BOM + "A\nb\n"}),
    "CRLF": ({"f": "a\r\nb\r\n"}, {"f": "a\r\nb\r\nc\r\n"}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_apply_gives_the_tree_of_git_and_revert_takes_it_back(server, root, kind, snapshot):
    old, new = KINDS[kind]
    patch, told = diff_of(root, old, new, "--find-copies-harder"), []
    for files in (new, old):
        action = offered(server, root, patch)
        told += [action["title"], take(server, action)]
        assert read_tree(root) == encoded(files)
    assert told == snapshot


@pytest.mark.parametrize("seed", range(int(os.environ.get("HUNKWISE_TEST_SEEDS", "8"))))
def test_any_section_is_applied_exactly_or_declined(server, root, seed):
    sides = random_change(Random(seed))
    old, new = ({p: text.replace("\r", "") for p, text in side.items()} for side in sides)
    patch = diff_of(root, old, new)
    starts = [at for at, line in enumerate(patch.split("\n")) if line.startswith("diff --git")]
    for verb, files in (("Apply", new), ("Revert", old)):
        for line in starts:
            action = offered(server, root, patch, line)
            assert action["title"].startswith(verb)
            take(server, action)
        assert read_tree(root) == encoded(files)


@pytest.mark.parametrize("is_new", [False, True])
def test_the_mode_is_set(server, root, is_new):
    commit(root, {} if is_new else {"run": "a\n"})
    (write(root, {"run": "a\n"}) / "run").chmod(0o755)
    git(root, "add", "-A")
    patch = git(root, "diff", "--cached").stdout.decode()
    git(root, "reset", "-q", "--hard")
    assert "made it executable" in take(server, offered(server, root, patch))
    assert not git(root, "add", "-A").returncode
    assert git(root, "diff", "--cached").stdout.decode() == patch
    take(server, offered(server, root, patch))
    assert not git(root, "diff", "HEAD").stdout


@pytest.mark.parametrize("above", [0, 2, 30])
@pytest.mark.parametrize("which", range(3))
def test_apply_is_not_offered_again_for_alike_code(server, root, which, above):
    lines = ALIKE.splitlines(keepends=True)
    lines[8 * which + 4] = "    d = 40\n"
    patch = diff_of(root, {"f": ALIKE}, {"f": "".join(lines)})
    write(root, {"f": "\n" * above + ALIKE})
    git(root, "apply", stdin=patch.encode())
    by_git = read_tree(root)
    write(root, {"f": "\n" * above + ALIKE})
    take(server, offered(server, root, patch, 6))
    assert read_tree(root) == by_git
    action = offered(server, root, patch, 6)
    assert action["title"] == "Revert this hunk in f"
    take(server, action)
    assert (root / "f").read_text() == "\n" * above + ALIKE


def test_a_buffer_has_no_byte_order_mark(server, root):
    patch = diff_of(root, *KINDS["after a BOM"])
    server.answers["hunkwise/unsavedText"] = "A\nb\n"
    assert offered(server, root, BOM + patch, 6)["title"] == "Revert this hunk in f"


def test_a_file_with_unsaved_or_other_text_is_not_deleted(server, root):
    patch = diff_of(root, {"f": "a\n"}, {})
    server.answers["hunkwise/unsavedText"] = "a\ntyped\n"
    assert not offered(server, root, patch)
    server.answers["hunkwise/unsavedText"] = "a\n"
    assert "unsaved changes" in offered(server, write(root, {"f": "saved\n"}), patch)["title"]


def test_a_rename_overwrites_nothing(server, root):
    patch = diff_of(root, *KINDS["renamed"])
    action = offered(server, write(root, {"d/g": "mine\n"}), patch)
    assert "already exists" in action["title"]
    assert "edit" not in action


def test_success_is_not_claimed_where_the_editor_did_nothing(server, root):
    action = offered(server, root, diff_of(root, *KINDS["deleted"]))
    with pytest.raises(Exception, match="did not carry out"):
        take(server, {"command": action["command"]})


@pytest.mark.parametrize(
    ("old", "new", "client", "why"),
    [
        ({"f": OLD.encode() + b"\xe9\n"}, {"f": NEW.encode() + b"\xe9\n"}, "", "not UTF-8"),
        ({"f": "a\n"}, {"f": b"a\n\xe9\n"}, "", "not UTF-8"),
        ({"f": OLD + "a\r\n"}, {"f": NEW + "a\r\n"}, "", "mixed line ends"),
        ({"f": "a\n"}, {"f": "a\r\n"}, "", "a change of line ends"),
        ({"f": "a\n"}, {"f": BOM + "a\n"}, "", "byte order mark"),
        ({}, {"f": "a\r\n"}, "", "CRLF"),
        ({"f": "a\r\n"}, {}, "", "bring it back"),
        ({}, {"f": "a"}, "Neovim", "final newline"),
    ],
)
def test_no_byte_is_lost(launch, root, old, new, client, why):
    patch = diff_of(root, old, new)
    action = offered(launch().start(root, ABLE, clientInfo={"name": client}), root, patch)
    assert why in action["title"]
    assert "edit" not in action


def test_a_client_that_cannot_delete_is_told_so(launch, root):
    patch = diff_of(root, *KINDS["deleted"])
    assert "create and delete" in offered(launch().start(root), root, patch)["title"]


MISCOUNTED = b"--- a/f\n+++ b/f\n@@ -1,9 +1 @@\n-a%b\n+b\n"


@pytest.mark.parametrize(("stored", "loss"), [(b"\r", "mixed line ends"), (b"\xe9", "not UTF-8")])
def test_a_patch_that_saving_would_damage_is_warned_of_and_not_edited(
    server, tmp_path, stored, loss
):
    path = write(tmp_path, {"p.patch": MISCOUNTED % stored}) / "p.patch"
    shown = path.read_bytes().decode("utf-8", "replace").replace("\r", "")
    uri = server.open(path, shown)
    assert loss in server.wait_for("window/showMessage")["message"]
    assert loss in server.ask("codeLens", uri)[0]["command"]["title"]
    [(title, action)] = server.actions(uri, 2).items()
    assert loss in title
    assert "edit" not in action
    path.write_bytes(shown.encode())
    server.notify("textDocument/didSave", {"textDocument": {"uri": uri}})
    assert "Remove this hunk" in server.actions(uri, 2)


@pytest.mark.parametrize("client", ["Neovim", "Emacs"])
def test_an_editor_that_keeps_mixed_line_ends_gets_what_it_can_carry_out(launch, tmp_path, client):
    patch = "--- a/f\n+++ b/f\n@@ -1,4 +1,4 @@\r\n-a\r\n+b\r\n c\r\n c\r\n-d\r\n+e\r\n"
    path = write(tmp_path, {"p.patch": patch}) / "p.patch"
    server = launch().start(tmp_path, clientInfo={"name": client})
    actions = server.actions(server.open(path), 5)
    assert "Remove this hunk" in actions
    assert ("Split this hunk" in actions) == (client != "Neovim")
    assert not [message for message in server.received if "showMessage" in message["method"]]
