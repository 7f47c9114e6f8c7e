"""Package indexes and proxies on loopback."""

import base64
import contextlib
import functools
import hashlib
import html
import http.server
import json
import os
import re
import selectors
import socket
import socketserver
import ssl
import subprocess
import threading
from urllib.parse import urlsplit

from support.needs import program

PASSWORD = "hunter2-secret"


def forget_settings(monkeypatch, home):
    """Hides this machine's indexes, proxies, certificates and credentials."""
    for name in list(os.environ):
        upper = name.upper()
        if upper.startswith(("PIP_", "UV_", "SSL_")) or upper.endswith(("_PROXY", "_CA_BUNDLE")):
            monkeypatch.delenv(name)
    monkeypatch.delenv("NETRC", raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("UV_NO_SYSTEM_CONFIG", "1")


@contextlib.contextmanager
def running(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def serving(folder):
    """Serves a folder. Gives its address, and the paths that it has been asked for."""
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    handler = functools.partial(Handler, directory=folder)
    with running(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)) as server:
        yield f"http://127.0.0.1:{server.server_port}/", asked


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True
    request_queue_size = 64

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.port = self.server_address[1]
        self.host = f"127.0.0.1:{self.port}"
        self.requests = []

    def handle_error(self, *_):
        """Clients hang up, as when they refuse a certificate."""


class Index(_Server):
    """An index of the projects that its files are named for. It also lists them at `/flat`."""

    def __init__(self, wheels=(), certificate=None, client_certificate=None):
        super().__init__(_IndexHandler)
        self.publish(wheels)
        self.statuses = []
        """For the next requests, one each. 0 hangs up, and None answers as usual."""
        self.status = None
        self.private = self.json = False
        self.algorithm = "sha256"
        self.serve = lambda data: data
        self.redirects = {}
        self.link_prefix = "/files/"
        self.authorizations = []
        self.details = {}
        """More of what the JSON form says of a file, such as `yanked`, by the file's name."""
        self.before_reply = lambda path: None
        self.before_rest = None
        """Called with a file's name once half of it has been sent."""
        self.keeps_connections = False
        self.connections = 0
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            if client_certificate:
                context.verify_mode = ssl.CERT_REQUIRED
                context.load_verify_locations(client_certificate)
            self.socket = context.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        self.root = f"{'https' if certificate else 'http'}://{self.host}"
        self.url = f"{self.root}/simple"
        self.url_with_password = self.url.replace("://", f"://me:{PASSWORD}@")

    def publish(self, wheels):
        self.files = {path.name: path.read_bytes() for path in wheels}

    def go_down(self):
        """Refuses connections from now on, and keeps the port so that nothing else gets it."""
        self.shutdown()
        self.socket.close()
        self.socket = socket.socket()
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)

    @property
    def downloads(self):
        return [path for path in self.requests if path.endswith((".whl", ".tar.gz"))]


def _project(file_name):
    return re.sub(r"[-_.]+", "-", re.split(r"-\d", file_name)[0]).lower()


class _IndexHandler(http.server.BaseHTTPRequestHandler):
    def setup(self):
        super().setup()
        self.server.connections += 1
        if self.server.keeps_connections:
            self.protocol_version = "HTTP/1.1"

    def do_GET(self):
        index = self.server
        index.requests.append(self.path)
        index.authorizations.append(self.headers["Authorization"])
        expected = "Basic " + base64.b64encode(f"me:{PASSWORD}".encode()).decode()
        status = index.statuses.pop(0) if index.statuses else index.status
        name = self.path.rpartition("/")[2]
        listed = [
            name
            for name in index.files
            if self.path in (f"/simple/{_project(name)}/", "/flat", "/flat/")
        ]
        index.before_reply(self.path)
        if status == 0:
            return
        if status or (index.private and self.headers["Authorization"] != expected):
            self.send_error(status or 401)
        elif self.path in index.redirects:
            self.reply(b"", "text/html", status=302, Location=index.redirects[self.path])
        elif listed:
            self.send_page(index, listed)
        elif name in index.files and index.before_rest:
            data = index.files[name]
            self.reply(data[: len(data) // 2], "application/zip", len(data))
            index.before_rest(name)
            self.wfile.write(data[len(data) // 2 :])
        elif name in index.files:
            data = index.files[name]
            self.reply(index.serve(data), "application/zip", len(data))
        else:
            self.send_error(404)

    def do_HEAD(self):
        self.do_GET()

    def send_page(self, index, listed):
        files = [
            {
                "filename": name,
                "url": index.link_prefix + name,
                "hashes": {a: hashlib.new(a, data).hexdigest() for a in [index.algorithm] if a},
                "size": len(data),
                **index.details.get(name, {}),
            }
            for name, data in index.files.items()
            if name in listed
        ]
        if index.json:
            page = {"meta": {"api-version": "1.0"}, "name": "demo", "files": files}
            self.reply(json.dumps(page).encode(), "application/vnd.pypi.simple.v1+json")
            return
        links = []
        for file in files:
            fragment = "".join(f"#{name}={value}" for name, value in file["hashes"].items())
            attributes = "".join(
                f" data-{key}" + ("" if file[key] is True else f'="{html.escape(file[key])}"')
                for key in ("yanked", "provenance", "upload-time")
                if file.get(key)
            )
            links.append(f'<a href="{file["url"]}{fragment}"{attributes}>{file["filename"]}</a>')
        self.reply("".join(links).encode(), "text/html")

    def reply(self, body, kind, length=None, status=200, **headers):
        self.send_response(status)
        headers |= {"Content-Type": kind, "Content-Length": str(length or len(body))}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Proxy(_Server):
    """An HTTP and SOCKS 5 proxy that leads to one index, whichever host is asked for."""

    def __init__(self, index):
        super().__init__(_ProxyHandler)
        self.index = index
        self.url = f"http://{self.host}"


class _ProxyHandler(socketserver.BaseRequestHandler):
    def handle(self):
        client = self.request
        with socket.create_connection(self.server.index.server_address) as index:
            head = client.recv(1 << 16)
            self.server.requests.append(head)
            if head.startswith(b"\x05"):
                client.sendall(b"\x05\x00")
                client.recv(1 << 16)
                client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            elif head.startswith(b"CONNECT"):
                client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                method, url, rest = head.split(b" ", 2)
                index.sendall(b" ".join([method, urlsplit(url).path, rest]))
            with selectors.DefaultSelector() as selector:  # `select` takes no descriptor past 1023.
                selector.register(client, selectors.EVENT_READ, index)
                selector.register(index, selectors.EVENT_READ, client)
                while data := (ready := selector.select()[0][0]).fileobj.recv(1 << 16):
                    ready.data.sendall(data)


def make_certificate(path):
    """Writes a self-signed certificate for loopback, and its key, to one file."""
    key = path.with_suffix(".key")
    command = [program("openssl", "apt install openssl"), "req", "-x509", "-nodes", "-days", "2"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"]
    command += ["-subj", f"/CN={path.stem}", "-addext", "subjectAltName=IP:127.0.0.1"]
    command += ["-addext", "basicConstraints=critical,CA:FALSE", "-keyout", key, "-out", path]
    subprocess.run(command, check=True, capture_output=True)
    path.write_text(path.read_text() + key.read_text())
    return path
