"""Real installers, each of which installs a wheel into a scratch prefix. None runs its code."""

import contextlib
import http.server
import json
import os
import re
import signal
import subprocess
import sys
import sysconfig
import tempfile
import threading
import warnings
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

import installer
from installer.destinations import SchemeDictionaryDestination
from installer.sources import WheelFile
from uv import find_uv_bin

SITE = f"lib/python{sysconfig.get_python_version()}/site-packages"

# pip takes far longer to start than to install, so it starts once and forks for each wheel.
_PIP_LOOP = """
import json, os, sys
import pip._internal.commands.install, pip._internal.resolution.resolvelib.resolver
from pip._internal.cli.main import main
for line in sys.stdin:
    log, arguments = json.loads(line)
    if not os.fork():
        for stream in 1, 2:
            os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), stream)
        os._exit(main(arguments))
    print(os.wait()[1], flush=True)
"""
_WRITTEN_BY_INSTALLERS = {"RECORD", "INSTALLER", "REQUESTED", "direct_url.json", "uv_cache.json"}


class Outcome(NamedTuple):
    refusal: str | None
    files: dict


class Installers:
    def __init__(self, folder, address, pip):
        self._folder, self._address, self._pip = folder, address, pip

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self._folder))

    def install(self, wheel):
        """What each installer makes of a wheel, which lies in a `new_folder`."""
        url = self._address + quote(wheel.relative_to(self._folder).as_posix())
        ways = {
            "pip": (self._with_pip, wheel),
            "uv": (self._with_uv, wheel),
            "uv, streaming": (self._with_uv, url),
            "installer": (self._with_installer, wheel),
        }
        outcomes = {}
        for number, (name, (way, source)) in enumerate(ways.items()):
            prefix = wheel.parent / f"prefix{number}"
            outcomes[name] = Outcome(way(source, prefix), _installed_files(prefix))
        return outcomes

    def _with_pip(self, wheel, prefix):
        log = prefix.with_suffix(".log")
        options = "--isolated --no-index --no-deps --no-compile --no-cache-dir --ignore-installed"
        quiet = "-qq --disable-pip-version-check --no-warn-script-location"
        arguments = ["install", *options.split(), *quiet.split(), f"--prefix={prefix}", str(wheel)]
        print(json.dumps([str(log), arguments]), file=self._pip.stdin, flush=True)
        return log.read_text() or "failed" if int(self._pip.stdout.readline()) else None

    def _with_uv(self, source, prefix):
        options = "-q --no-config --no-index --no-deps --link-mode=copy"
        places = ["--python", sys.executable, "--prefix", prefix]
        result = subprocess.run(
            [find_uv_bin(), "pip", "install", *options.split(), *places, source],
            env={"UV_CACHE_DIR": str(self._folder / "uv-cache"), "UV_HTTP_RETRIES": "0"},
            capture_output=True,
            text=True,
            errors="replace",
        )
        return result.stderr or "failed" if result.returncode else None

    def _with_installer(self, wheel, prefix):
        folders = {"purelib": SITE, "platlib": SITE, "scripts": "bin", "headers": "include"}
        scheme = {key: str(prefix / folder) for key, folder in (folders | {"data": ""}).items()}
        try:
            with (
                _cpu_limit(1),
                warnings.catch_warnings(action="ignore"),
                WheelFile.open(wheel) as source,
            ):
                source.validate_record()
                destination = SchemeDictionaryDestination(scheme, sys.executable, "posix")
                installer.install(source, destination, {})
        except Exception as error:
            return repr(error)
        return None


@contextlib.contextmanager
def installers(folder):
    environment = os.environ | {"PIP_CONFIG_FILE": os.devnull}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", _PIP_LOOP], env=environment, **pipes) as pip,
        _serving_ranges(folder) as address,
    ):
        yield Installers(folder, address, pip)


@contextlib.contextmanager
def _cpu_limit(seconds):
    """installer never returns from some member names."""

    def stop(*_):
        raise TimeoutError

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@contextlib.contextmanager
def _serving_ranges(folder):
    """Serve on loopback as an index does. Without ranges, uv refuses some valid wheels."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            data = (folder / unquote(self.path[1:])).read_bytes()
            wanted = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
            part = data[int(wanted[1]) : int(wanted[2]) + 1] if wanted else data
            self.send_response(206 if wanted else 200)
            if wanted:
                last = int(wanted[1]) + len(part) - 1
                self.send_header("Content-Range", f"bytes {wanted[1]}-{last}/{len(data)}")
            self.send_header("Accept-Ranges", "bytes")
            self.send_header("Content-Length", str(len(part)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(part)

        def do_HEAD(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def _installed_files(prefix):
    """Each installer has its own way with launchers and headers, and its own notes."""
    files = {}
    for path in filter(Path.is_file, prefix.rglob("*")):
        name = path.relative_to(prefix).as_posix()
        is_note = path.parent.suffix == ".dist-info" and path.name in _WRITTEN_BY_INSTALLERS
        if not (is_note or name == ".lock" or name.startswith("include/")):
            data = path.read_bytes()
            files[name] = b"launcher" if name.startswith("bin/") and b"sys.exit" in data else data
    return files
