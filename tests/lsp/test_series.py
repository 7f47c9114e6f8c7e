"""A series in an editor, and the way through a conflict."""

import pytest

from support.builders import write
from support.client import between
from support.quilt import (
    CONFLICT,
    HEADER,
    RESOLVED,
    UPSTREAM,
    conflicting_series,
    expect_carried,
    quilt,
)

MARK = "Apply to client.py with conflict markers"
REWRITE = "Rewrite the hunks from the resolved client.py"
HUNK = 5


@pytest.fixture
def root(tmp_path):
    return conflicting_series(tmp_path)


def titles(server, root):
    """The actions for the conflict, as the patch on disk has them now."""
    uri = server.open(root / "patches/timeout.patch")
    actions = server.actions(uri, HUNK, ["refactor"])
    return {title: action for title, action in actions.items() if "command" in action}


def take(server, root, title):
    """Apply and save an action's edits, which are of whole lines, and give what the server says."""
    action = titles(server, root)[title]
    for uri, edits in action["edit"]["changes"].items():
        path = root / uri.removeprefix(f"{root.as_uri()}/")
        lines = path.read_text().splitlines(keepends=True)
        for edit in reversed(edits):
            lines[edit["range"]["start"]["line"] : edit["range"]["end"]["line"]] = [edit["newText"]]
        path.write_text("".join(lines))
    server.request("workspace/executeCommand", action["command"])
    return server.wait_for("window/showMessage")["message"]


def test_a_series_has_verdicts_and_links_and_follows_the_disk(server, root):
    uri = server.open(root / "patches/series", language="quilt-series")
    assert [found["code"] for found in server.diagnostics(uri)] == ["refused-patch"]
    hints = server.ask("inlayHint", uri, range=between((0, 0), (2, 0)))
    assert [hint["label"] for hint in hints] == ["offset", "conflicts"]
    assert "1 of 2 hunks in client.py" in server.hover(uri, 1)
    patch = (root / "patches/timeout.patch").as_uri()
    assert server.at("definition", uri, 1)[0]["uri"] == patch
    assert server.ask("documentLink", uri)[1]["target"] == patch
    write(root, {"client.py": UPSTREAM.replace("= 20", "= 10")})
    server.diagnostics(uri, lambda found: not found)


def test_a_patch_that_was_not_read_is_not_marked_as_refused(server, root):
    write(root, {"patches/timeout.patch": CONFLICT.replace("+++ b/client.py\n", "")})
    uri = server.open(root / "patches/series", language="quilt-series")
    assert [found["code"] for found in server.diagnostics(uri)] == ["not-checked"]
    hints = server.ask("inlayHint", uri, range=between((0, 0), (2, 0)))
    assert [hint["label"] for hint in hints] == ["offset", "not checked"]


def test_the_hover_shows_both_sides_as_text(server, root, snapshot):
    write(root, {"client.py": UPSTREAM.replace("timeout = 20", "``` [a](b) \x1b")})
    assert server.hover(server.open(root / "patches/timeout.patch"), HUNK + 2) == snapshot


@pytest.mark.parametrize("pushes", [0, 1])
def test_a_conflict_is_carried_through(server, root, pushes, snapshot):
    assert not pushes or quilt(root, "push").returncode == 0
    told = [take(server, root, MARK), (root / "client.py").read_text(), *titles(server, root)]
    uri = server.open(root / "patches/timeout.patch")
    [finding] = server.diagnostics(uri, lambda found: any("markers" in f["message"] for f in found))
    write(root, {"client.py": RESOLVED})
    assert [*told, finding["message"], take(server, root, REWRITE)] == snapshot
    assert (root / "client.py").read_text() == UPSTREAM
    expect_carried(root)


def test_a_reversed_patch_stays_reversed(server, root):
    swapped = CONFLICT.replace("= 10", "= X").replace("= 60", "= 10").replace("= X", "= 60")
    swapped = swapped.replace("7 = 7\n+LIMIT_7 = 70", "7 = 70\n+LIMIT_7 = 7")
    write(root, {"patches/timeout.patch": swapped, "patches/series": "timeout.patch -R\n"})
    take(server, root, MARK)
    write(root, {"client.py": RESOLVED})
    take(server, root, REWRITE)
    expect_carried(root)


def test_after_a_forced_push_the_original_comes_from_quilt(server, root):
    quilt(root, "push", "-a", "-f")
    write(root, {"client.py": RESOLVED})
    assert "quilt pop -f" in take(server, root, REWRITE)
    assert (root / "client.py").read_text() == RESOLVED
    assert quilt(root, "pop", "-f").returncode == 0
    expect_carried(root)


def test_a_new_server_does_not_guess_the_original(server, launch, root):
    take(server, root, MARK)
    [(title, action)] = titles(launch().start(root), root).items()
    assert "is not known" in title
    assert "edit" not in action


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"client.py": UPSTREAM.encode() + b"# \xe9\n"}, "may not keep"),
        ({"client.py": UPSTREAM + "# mixed\r\n"}, "may not keep"),
        ({"client.py": UPSTREAM + "# end"}, "final newline"),
        (
            {"patches/notes.patch": f"{HEADER}@@ -1 +1 @@\n-import os\n+\n"},
            "first push notes.patch",
        ),
    ],
)
def test_markers_are_declined_with_the_reason(server, root, files, why):
    [(title, action)] = titles(server, write(root, files)).items()
    assert why in title
    assert "edit" not in action
