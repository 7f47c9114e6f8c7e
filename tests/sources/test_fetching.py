"""Downloads, from a real index server on loopback."""

import base64
import hashlib
import json
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.builders import distribution, wheel, wheels, write
from support.checks import check, cli, summary

PASSWORD = "hunter2-secret"


class Index(BaseHTTPRequestHandler):
    def do_GET(self):
        state = self.server
        state.requests.append(self.path)
        expected = "Basic " + base64.b64encode(f"me:{PASSWORD}".encode()).decode()
        name = self.path.rpartition("/")[2]
        if state.status or (state.private and self.headers["Authorization"] != expected):
            self.send_error(state.status or 401)
        elif self.path == "/simple/demo/":
            self.send_page(state)
        elif name in state.files:
            data = state.files[name]
            self.reply(state.serve(data), "application/zip", len(data))
        else:
            self.send_error(404)

    def send_page(self, state):
        hashes = {name: hashlib.sha256(data).hexdigest() for name, data in state.files.items()}
        if state.json:
            files = [
                {"filename": n, "url": f"/files/{n}", "hashes": {"sha256": h}}
                for n, h in hashes.items()
            ]
            self.reply(json.dumps({"files": files}).encode(), "application/vnd.pypi.simple.v1+json")
        else:
            links = (
                f'<a href="/files/{n}#sha256={h}" data-yanked="">{n}</a>' for n, h in hashes.items()
            )
            self.reply("".join(links).encode(), "text/html")

    def reply(self, body, kind, length=None):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def index(tmp_path, monkeypatch):
    """Every release on it is yanked. No other index is configured."""
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    pair = wheels(tmp_path / "published", {"demo/a.py": "old\n"}, {"demo/a.py": "new\n"})
    other = wheel(tmp_path / "published", {"demo/a.py": "other\n"}, "1.1", tags="cp27-none-win32")
    write(tmp_path, {"forged.diff": cli("diff", *pair).out.replace("+new", "+bad")})
    server = ThreadingHTTPServer(("127.0.0.1", 0), Index)
    server.files = {path.name: path.read_bytes() for path in (other, *pair)}
    server.requests, server.status, server.private, server.json = [], None, False, False
    server.serve = lambda data: data
    server.url = f"http://me:{PASSWORD}@127.0.0.1:{server.server_port}/simple"
    monkeypatch.setenv("PIP_INDEX_URL", server.url)
    monkeypatch.chdir(tmp_path)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_nothing_is_fetched_unless_asked(index, launch, tmp_path):
    assert check("forged.diff").codes == []
    server = launch().start(tmp_path)
    uri = server.open(tmp_path / "forged.diff")
    assert server.diagnostics(uri) == []
    assert index.requests == []
    server.command("fetchWheels", uri=uri)
    assert [item["code"] for item in server.diagnostics(uri)] == ["context-mismatch"]


@pytest.mark.parametrize("as_json", [False, True])
def test_fetching_picks_by_tags_and_caches(index, as_json):
    index.json, index.private = as_json, True
    result = check("forged.diff", "--fetch")
    assert result.codes == ["context-mismatch"]
    assert "Downloading demo-1.1-py3-none-any.whl" in result.err
    assert not any("win32" in path for path in index.requests)
    index.requests.clear()
    assert check("forged.diff", "--fetch").codes == ["context-mismatch"]
    assert set(index.requests) == {"/simple/demo/"}


def test_a_pinned_name_is_fetched(index):
    assert "-old\n+new\n" in cli("diff", "Demo==1.0", "demo==1.1.0").out
    assert summary("demo==1.0", "demo==1.1")["files"][0]["path"] == "demo/a.py"


def test_an_installed_distribution_fetches_its_wheel(index, tmp_path):
    write(tmp_path / "site-packages", distribution({"demo/a.py": "bad\n"}))
    assert check("site-packages", "--fetch").codes == ["hash-mismatch"]


@pytest.mark.parametrize(
    "where", ["pip.conf", "uv.toml", "UV_DEFAULT_INDEX", "PIP_EXTRA_INDEX_URL"]
)
def test_the_users_index_settings_are_honoured(index, tmp_path, monkeypatch, where):
    monkeypatch.delenv("PIP_INDEX_URL")
    if where == "pip.conf":
        write(
            tmp_path,
            {where: f"[global]\nindex-url = {index.url}\nextra-index-url =\nfind-links =\n"},
        )
        monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / where))
    elif where == "uv.toml":
        write(tmp_path, {where: f'[[index]]\nurl = "{index.url}"\ndefault = true\n'})
    else:
        monkeypatch.setenv("PIP_INDEX_URL", index.url + "/nowhere")
        monkeypatch.setenv(where, index.url)
    assert check("forged.diff", "--fetch").codes == ["context-mismatch"]


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        ({"status": 404}, "not found"),
        ({"status": 401}, "refused access"),
        ({"status": 403}, "refused access"),
        ({"status": 503}, "HTTP 503"),
        ({"serve": lambda data: data[::-1]}, "but the index says"),
        ({"serve": lambda data: data[:50]}, "broke off"),
        ({}, "offline"),
    ],
)
def test_each_failure_is_clear_and_leaves_nothing_behind(
    index, monkeypatch, own_folders, failure, words
):
    vars(index).update(failure)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if not failure:
            monkeypatch.setenv(
                "PIP_INDEX_URL",
                index.url.replace(str(index.server_port), str(silent.getsockname()[1])),
            )
        results = [cli("check", "forged.diff", "--fetch"), cli("diff", "demo==1.0", "demo==1.1")]
    for result in results:
        assert result.status == 2
        assert words in result.err
        assert PASSWORD not in result.err + result.out
    assert [path for path in own_folders.rglob("*") if path.is_file()] == []
