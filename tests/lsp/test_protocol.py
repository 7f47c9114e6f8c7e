"""Sync, positions, settings, and a server that answers everything and leaves when it should."""

import json
import signal
import subprocess
import sys

import pytest

from support.builders import digest, distribution, package_diff, row, write
from support.client import Refused, position
from support.needs import interruptible

GOOD = "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n"
BAD = GOOD.replace("+1 @@", "+1,5 @@")
PULL = {"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": True}}}


def codes(items):
    return [item["code"] for item in items]


def test_diagnostics_follow_typing_and_go_on_close(server):
    uri = server.open("untitled:1", GOOD)
    assert server.diagnostics(uri) == []
    server.edit(uri, (5, 0), (5, 0), "+c\n")
    assert codes(server.diagnostics(uri)) == ["hunk-count"]
    server.close(uri)
    assert server.wait_for("textDocument/publishDiagnostics") == {"uri": uri, "diagnostics": []}
    assert "diagnosticProvider" not in server.offers


def test_a_client_that_pulls_is_never_pushed_to(launch):
    server = launch().start(capabilities=PULL)
    uri = server.open("untitled:1", BAD)
    assert codes(server.ask("diagnostic", uri)["items"]) == ["hunk-count"]
    server.notify(
        "workspace/didChangeConfiguration", {"settings": {"hunkwise": {"ignore": ["hunk-count"]}}}
    )
    server.wait_for("workspace/diagnostic/refresh")
    assert server.ask("diagnostic", uri)["items"] == []
    assert server.received == []


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 6), ("utf-16", 3), ("utf-32", 2)])
def test_positions_in_each_encoding(launch, encoding, width):
    server = launch().start(capabilities={"general": {"positionEncodings": ["ebcdic", encoding]}})
    assert server.offers["positionEncoding"] == encoding
    uri = server.open("untitled:1", f"é😀,{digest('x')},no\n")
    [item] = server.diagnostics(uri)
    assert item["range"]["start"] == position(0, width + 52)
    server.edit(uri, (0, width + 52), (0, width + 54), "1")
    assert server.diagnostics(uri) == []


@pytest.mark.parametrize("character", ["\f", "\x1c", "\x85", "\u2028"])
def test_only_lf_and_cr_end_a_line(server, character):
    uri = server.open(
        "untitled:1", GOOD.replace("-a", f"-a{character}z") + "@@ -5 +5,9 @@\n-c\n+d\n"
    )
    server.edit(uri, (5, 8), (5, 10), "")
    assert server.diagnostics(uri) == []


@pytest.mark.parametrize(("client", "line"), [("Neovim", 5), ("Other", 6)])
def test_a_lone_cr_ends_the_clients_line_and_not_the_diffs(launch, client, line):
    server = launch().start(clientInfo={"name": client})
    uri = server.open("untitled:1", GOOD.replace("-a", "-a\rz") + "@@ -5 +5,9 @@\n-c\n+d\n")
    assert [item["range"]["start"]["line"] for item in server.diagnostics(uri)] == [line]
    server.edit(uri, (line, 8), (line, 10), "")
    assert server.diagnostics(uri) == []


@pytest.mark.parametrize(
    "shown",
    [
        lambda data: data.decode("latin-1"),
        lambda data: data.decode(errors="replace").replace("\r\n", "\n"),
    ],
    ids=["as Neovim has it", "as VS Code has it"],
)
def test_bytes_that_an_editor_cannot_hold_give_no_false_alarm(server, tmp_path, shown):
    patch = b"--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n caf\xe9\r\n-a\r\n+b\r\n"
    write(tmp_path, {"f": b"caf\xe9\r\na\r\n", "p.diff": patch})
    uri = server.open(tmp_path / "p.diff", shown(patch))
    assert server.diagnostics(uri) == []
    assert "Applies" in server.hover(uri, 2)


@pytest.mark.parametrize(
    "uri",
    [
        "file:///c%3A/Users/me/a%20b/%C3%B1.diff",
        "file://host/share/a.diff",
        "git:/a.diff?%7B%7D",
        "file:///%00",
        "file://[",
    ],
)
def test_any_uri_is_served_and_given_back_as_it_came(server, uri):
    assert codes(server.diagnostics(server.open(uri, BAD))) == ["hunk-count"]


def test_percent_encoded_paths_reach_the_disk(server, tmp_path):
    folder = write(tmp_path / "ñ 100%#", distribution({"a.py": "1"}) | {"a.py": "2"})
    assert codes(server.diagnostics(server.open(folder / "demo-1.0.dist-info/RECORD"))) == [
        "hash-mismatch"
    ]


def test_settings_come_from_the_project_and_then_the_editor(launch, tmp_path):
    write(tmp_path, {"pyproject.toml": '[tool.hunkwise]\nrules = {hunk-count = "info"}\n'})
    server = launch().start(tmp_path, {"workspace": {"configuration": True}})
    uri = server.open(tmp_path / "a.diff", BAD)
    assert server.diagnostics(uri)[0]["severity"] == 3
    server.answers["workspace/configuration"] = [
        {"rules": {"hunk-count": "warning"}, "python": "x"}
    ]
    server.notify("workspace/didChangeConfiguration", {"settings": None})
    assert server.diagnostics(uri)[0]["severity"] == 2


def test_a_faulty_setting_is_reported_and_the_rest_still_hold(launch):
    server = launch().start(initializationOptions={"root": 3, "rules": {"hunk-count": "hint"}})
    assert server.diagnostics(server.open("untitled:1", BAD))[0]["severity"] == 4
    assert "'root'" in server.wait_for("window/showMessage")["message"]


def test_an_untrusted_project_cannot_aim_the_server_elsewhere(launch, tmp_path):
    write(tmp_path, {"w/pyproject.toml": '[tool.hunkwise]\nroot = ".."\n', "f": "secret\n"})
    for trusted, expected in ((True, ["context-mismatch"]), (False, [])):
        server = launch().start(tmp_path / "w", initializationOptions={"trusted": trusted})
        assert codes(server.diagnostics(server.open(tmp_path / "w/a.diff", GOOD))) == expected


def test_a_document_past_a_limit(launch):
    server = launch().start(initializationOptions={"limits": {"documentSize": 10}})
    assert codes(server.diagnostics(server.open("untitled:1", BAD))) == ["too-large"]


def test_long_lists_are_capped_errors_first_and_say_so(server):
    rows = [f"-w{n},sha256=x,1" for n in range(1500)] + [
        f"+e{n},{digest('x')},no" for n in range(10)
    ]
    items = server.diagnostics(server.open("untitled:1", package_diff({}, rows)))
    assert len(items) == 1000
    assert codes(items).count("malformed-size") == 10
    assert "512 more findings" in items[-1]["message"]
    uri = server.open("untitled:2", "".join(GOOD.replace("/f", f"/f{n}") for n in range(5100)))
    assert [s["name"] for s in server.ask("documentSymbol", uri)[-2:]] == [
        "… 100 files left out of the outline",
        "… 5,100 hunks left out of the outline",
    ]


def test_stale_diagnostics_are_never_published(server):
    uri = server.open("untitled:1", GOOD * 20_000)
    for _ in range(20):
        server.edit(uri, (5, 0), (5, 0), "+c\n")
    assert "21 new" in server.diagnostics(uri)[0]["message"]
    server.hover(uri, 0)
    assert server.received == []


def test_hover_answers_while_a_huge_file_is_hashed_and_a_request_can_be_cancelled(launch, tmp_path):
    write(tmp_path, {"a": "a", "d-1.dist-info/RECORD": f"{row('a', 'a')}\n{row('huge', 'x')}\n"})
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(200 << 30)
    server = launch().start(tmp_path, PULL)
    uri = server.open(tmp_path / "d-1.dist-info/RECORD")
    slow = server.begin("textDocument/diagnostic", {"textDocument": {"uri": uri}})
    assert "verified against" in server.hover(uri, 0)
    server.notify("$/cancelRequest", {"id": slow})
    with pytest.raises(Refused) as refusal:
        server.finish(slow)
    assert refusal.value.code == -32800
    server.process.stdin.close()
    assert server.process.wait(30) == 1


@pytest.mark.parametrize(
    ("method", "params", "code"),
    [
        ("textDocument/hover", {"textDocument": 3}, -32602),
        ("textDocument/hover", None, -32602),
        ("textDocument/hover", {"textDocument": {"uri": "a"}, "position": position(-1)}, -32602),
        ("no/such", {}, -32601),
        ("initialize", {}, -32600),
        ("workspace/executeCommand", {"command": "other"}, -32602),
        ("workspace/executeCommand", {"command": "hunkwise.nextHunk", "arguments": [3]}, -32602),
        (
            "workspace/executeCommand",
            {"command": "hunkwise.markViewed", "arguments": [{"uri": 1}]},
            -32602,
        ),
    ],
)
def test_a_bad_request_is_answered(server, method, params, code):
    with pytest.raises(Refused) as refusal:
        server.request(method, params)
    assert refusal.value.code == code


def test_nonsense_does_not_stop_the_server(server):
    for body in (
        b"{",
        b"[]",
        b"\xff",
        b'{"id": []}',
        json.dumps({"method": "textDocument/didOpen"}).encode(),
    ):
        server.send_bytes(body)
    assert server.hover("file:///never-opened", 0) is None
    uri = server.open("untitled:1", GOOD)
    server.edit(uri, (99, 99), (50, 0), "+c\n")
    assert codes(server.diagnostics(uri)) == ["hunk-count"]


def test_a_result_that_cannot_be_serialised_is_answered_and_prints_do_no_harm(launch):
    program = (
        "from hunkwise.lsp import features, server\n"
        "features.FEATURES['textDocument/hover'] = lambda *_: print(1, flush=True) or object()\n"
        "server.serve()"
    )
    server = launch([sys.executable, "-c", program], stderr=subprocess.DEVNULL).start()
    with pytest.raises(Refused) as refusal:
        server.hover(server.open("untitled:1", GOOD), 0)
    assert refusal.value.code == -32603


def test_life_cycle(launch):
    early = launch()
    with pytest.raises(Refused) as refusal:
        early.hover("untitled:1", 0)
    assert refusal.value.code == -32002
    early.notify("exit")
    assert early.process.wait(30) == 1

    server = launch().start()
    assert server.request("shutdown") is None
    with pytest.raises(Refused):
        server.hover("untitled:1", 0)
    server.notify("exit")
    assert server.process.wait(30) == 0


def test_the_server_leaves_with_its_client_or_on_ctrl_c(launch):
    editor = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    server = launch().start(processId=editor.pid)
    editor.communicate(b"\n")
    assert server.process.wait(30) == 1

    server = launch(stderr=subprocess.PIPE, preexec_fn=interruptible).start()
    server.process.send_signal(signal.SIGINT)
    assert (server.process.wait(30), server.process.stderr.read()) == (130, b"")
