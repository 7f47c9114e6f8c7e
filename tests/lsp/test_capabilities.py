"""The server uses only what a client declares, down to a client that declares nothing."""

import json
import shutil

import pytest

from support.builders import distribution, numbered, write
from support.client import CAPABILITIES, Refused, between, position
from support.needs import EXAMPLES

PATCH = "--- a/f.py\n+++ b/f.py\n@@ -4,3 +4,3 @@\n line 4\n-line 5\n+line five\n line 6\n"
BAD = PATCH.replace("+4,3", "+4,5")
MAIL = (
    f"From {'1' * 40} Mon Sep 17 00:00:00 2001\nFrom: A <a@b.c>\nSubject: [PATCH] x\n\n---\n{PATCH}"
)
WHEELS = dict(zip(("old", "new"), map(str, sorted((EXAMPLES / "wheels").iterdir())), strict=True))
EXECUTE, APPLY = "workspace/executeCommand", "workspace/applyEdit"
CREATE = "window/workDoneProgress/create"
EVENT, ARRAY = 24, 18


@pytest.fixture
def project(tmp_path):
    shutil.copytree(EXAMPLES / "bump", tmp_path / "bump")
    shutil.copytree(EXAMPLES / "wheels", tmp_path / "dist")
    shutil.copy(EXAMPLES / "tampered.diff", tmp_path)
    write(tmp_path / "site", distribution({"a.py": "1"}) | {"a.py": "2"})
    return write(tmp_path, {"f.py": numbered(9), "p.patch": MAIL, "bad.patch": BAD})


@pytest.mark.parametrize(
    ("name", "is_faulty"),
    [
        ("tampered.diff", True),
        ("p.patch", False),
        ("bad.patch", True),
        ("site/demo-1.0.dist-info/RECORD", True),
        ("bump/uv.lock.diff", False),
    ],
)
def test_a_session_with_a_client_that_declares_nothing(launch, project, name, is_faulty):
    server = launch().start(project, {})
    assert server.offers["codeActionProvider"] is server.offers["documentSymbolProvider"] is True
    assert "textDocumentContent" not in server.offers["workspace"]
    uri, lines = server.open(project / name), range((project / name).read_bytes().count(b"\n"))
    diagnostics = server.diagnostics(uri)
    assert any(item["severity"] == 1 for item in diagnostics) is is_faulty
    assert not any("relatedInformation" in item for item in diagnostics)

    symbols = server.ask("documentSymbol", uri)
    assert symbols
    symbols += server.request("workspace/symbol", {"query": ""})
    assert all("location" in symbol and symbol["kind"] <= ARRAY for symbol in symbols)
    hovers = [found["contents"] for line in lines if (found := server.at("hover", uri, line))]
    assert {hover["kind"] for hover in hovers} == {"plaintext"}
    assert not any("**" in hover["value"] or "```" in hover["value"] for hover in hovers)

    everything = between((0, 0), (len(lines), 0))
    results = [server.ask(what, uri) for what in ("documentLink", "foldingRange")]
    results += [
        server.ask("semanticTokens/full", uri),
        server.ask("inlayHint", uri, range=everything),
    ]
    results += server.ask("selectionRange", uri, positions=list(map(position, lines)))
    commands = [lens["command"] for lens in server.ask("codeLens", uri)]
    for line in lines:
        results.append(server.at("definition", uri, line))
        results.append(server.at("references", uri, line, context={"includeDeclaration": True}))
        commands += server.actions(uri, line).values()
    assert all(type(each["command"]) is str and "edit" not in each for each in commands)
    for each in {each["command"]: each for each in commands if each["command"]}.values():
        results.append(server.request(EXECUTE, each))
    assert "hunkwise://" not in json.dumps(results)

    server.edit(uri, (0, 0), (0, 0), "\n")
    server.diagnostics(uri)
    server.close(uri)
    assert server.request("shutdown") is None
    assert {message["method"] for message in server.received} <= {
        "textDocument/publishDiagnostics",
        "window/showMessage",
    }


def test_a_client_that_declares_more_gets_more(server, project):
    assert server.ask("documentSymbol", server.open(project / "p.patch"))[0]["kind"] == EVENT
    assert server.actions(server.open(project / "bad.patch"), 2)["Recount"]["isPreferred"]
    found = server.diagnostics(server.open("untitled:1", "a,,\na,,\n", "record"))
    assert any("relatedInformation" in item for item in found)


def test_capabilities_of_the_wrong_type_count_as_absent(launch):
    odd = {"general": {"positionEncodings": 8}, "textDocument": {"hover": {"contentFormat": 1}}}
    server = launch().start(None, odd)
    assert server.hover(server.open("untitled:1", PATCH), 5) == "Added: new line 5 of f.py"


@pytest.mark.parametrize(("asks", "is_whole"), [({}, False), (True, False), (False, True)])
def test_tokens_by_range(launch, asks, is_whole):
    server = launch().start(
        None, {"textDocument": {"semanticTokens": {"requests": {"range": asks}}}}
    )
    assert server.offers["semanticTokensProvider"]["full"] is is_whole


def test_a_place_that_cannot_be_shown_is_named(launch, project):
    server = launch().start(project, {})
    server.command("nextHunk", uri=server.open(project / "bad.patch"), show=True)
    assert server.wait_for("window/showMessage")["message"].endswith(f"{project / 'bad.patch'}:3")


def test_a_fix_as_a_command_sends_the_same_edit_unless_the_text_has_changed(launch, server):
    edit = server.actions(server.open("untitled:1", BAD), 2)["Recount"]["edit"]
    old = launch().start(None, {"workspace": {"applyEdit": True}})
    uri = old.open("untitled:1", BAD)
    command = old.actions(uri, 2)["Recount"]
    old.answers[APPLY] = {"applied": True}
    old.request(EXECUTE, command)
    assert old.wait_for(APPLY) == {"label": "Recount", "edit": edit}
    old.edit(uri, (0, 0), (0, 0), "\n")
    with pytest.raises(Refused, match="has changed"):
        old.request(EXECUTE, command)
    assert APPLY not in [message["method"] for message in old.received]


def test_applying_as_a_command_says_done_only_if_the_editor_did_it(launch, project):
    server = launch().start(project, {"workspace": {"applyEdit": True}})
    command = server.actions(server.open(project / "a.patch", PATCH), 4)["Apply this hunk to f.py"]
    server.answers[APPLY] = {"applied": False}
    with pytest.raises(Refused, match="did not carry out"):
        server.request(EXECUTE, command)
    assert list(server.wait_for(APPLY)["edit"]["changes"]) == [(project / "f.py").as_uri()]
    assert "window/showMessage" not in [message["method"] for message in server.received]
    server.answers[APPLY] = {"applied": True}
    server.request(EXECUTE, command)
    assert "not saved yet" in server.wait_for("window/showMessage")["message"]


def test_edits_name_the_version_of_each_open_document(launch, project):
    def edited(line, title):
        [change] = server.actions(uri, line)[title]["edit"]["documentChanges"]
        return change["textDocument"]

    able = CAPABILITIES | {"workspace": {"workspaceEdit": {"documentChanges": True}}}
    server = launch().start(project, able)
    uri = server.open(project / "a.patch", PATCH)
    target = {"uri": (project / "f.py").as_uri(), "version": None}
    assert edited(4, "Apply this hunk to f.py") == target
    server.edit(uri, (2, 11), (2, 12), "5")
    assert edited(2, "Recount") == {"uri": uri, "version": 2}
    later = {"uri": uri, "version": 7}
    server.notify("textDocument/didChange", {"textDocument": later, "contentChanges": []})
    assert edited(2, "Recount") == later


def progress_of(server, **more):
    server.request(EXECUTE, {"command": "hunkwise.compareWheels", "arguments": [WHEELS], **more})
    sent = [m["params"] for m in server.received if m["method"] == "$/progress"]
    return [(p["token"], p["value"]["kind"]) for p in sent if p["value"]["kind"] != "report"]


def test_progress_needs_a_token_that_the_client_accepted_or_gave(launch):
    server = launch().start(None, {"window": {"workDoneProgress": True}})
    server.answers[CREATE] = Refused({"code": -32603, "message": "No"})
    assert progress_of(server) == []
    server.wait_for(CREATE)
    del server.answers[CREATE]
    shown, token = progress_of(server), server.wait_for(CREATE)["token"]
    assert shown == [(token, "begin"), (token, "end")]

    server = launch().start(None, {})
    assert progress_of(server) == []
    assert progress_of(server, workDoneToken=0) == [(0, "begin"), (0, "end")]
