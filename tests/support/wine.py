"""Windows Python under Wine, with the server and libraries that the .vsix bundles."""

import os
import shutil
import subprocess
import time
import zipfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from support.needs import ROOT, missing, packaged, program

PYTHON = ROOT / ".tools/windows/python.exe"
OWN_FOLDERS = ("HUNKWISE_CACHE_DIR", "HUNKWISE_STATE_DIR")
COMMAND = """\
import sys
from hunkwise.cli.main import main
if __name__ == "__main__":
    sys.exit(main())
"""
"""What an installer's `hunkwise.exe` runs."""


def on_z(path):
    """Spell a path as Windows does. Wine shows the root folder as drive Z."""
    return "Z:" + str(path).replace("/", "\\")


def uri(path, drive="z%3A"):
    return f"file:///{drive}{quote(str(path))}"


def local(file_uri):
    return Path(unquote(file_uri).removeprefix("file:///Z:"))


class Result(NamedTuple):
    status: int
    out: bytes
    err: bytes


class Wine:
    """One Windows for all tests, in `folder`."""

    def __init__(self, folder):
        self._wine = program("wine", "apt-get install wine wine64")
        if not PYTHON.exists():
            missing("there is no Windows Python in .tools/windows; .ci/run shows how to get it")
        with zipfile.ZipFile(packaged()) as vsix:
            vsix.extractall(folder)
        self._folder, self._server = folder, folder / "extension/dist/server"
        # Today's code, should the package be older.
        shutil.rmtree(self._server / "libs/hunkwise")
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / "server/hunkwise", self._server / "libs/hunkwise", ignore=ignored)
        (folder / "command.py").write_text(COMMAND)
        (folder / "prefix").mkdir()
        # Windows shuts down with its last program, so one waits here until the tests end. It is
        # also the first, whose output the services inherit and never close.
        self._idle = subprocess.Popen(
            [self._wine, "cmd"],
            env=self.environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self._boot()

    def _boot(self):
        """Wait for Windows 10. A second program that starts any sooner can spoil the prefix."""
        ready = self._folder / "ready"
        # As Windows 7, which is its default, Wine leaves Python's process pool waiting for ever.
        version = r"reg add HKCU\Software\Wine /v Version /d win10 /f"
        self._idle.stdin.write(f'{version} && echo > "{on_z(ready)}"\r\n'.encode())
        self._idle.stdin.flush()
        deadline = time.monotonic() + 300
        while not ready.exists():
            assert self._idle.poll() is None and time.monotonic() < deadline, "Wine did not start"
            time.sleep(0.1)
        assert self.python("import sys; print(sys.getwindowsversion().major)") == ["10"]

    def stop(self):
        self._quietly("wineserver", "--kill")  # Only that of our own prefix.
        self._quietly("wineserver", "--wait")
        self._idle.communicate()
        shutil.rmtree(self._folder / "prefix")

    def _quietly(self, *command):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(command, env=self.environment(), timeout=300, **streams)

    def environment(self, **more):
        own = {name: on_z(os.environ[name]) for name in OWN_FOLDERS if name in os.environ}
        return {
            "PATH": os.environ["PATH"],  # Wine does not pass it on, so Windows has no git.
            "HOME": str(self._folder),
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(self._folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
            "PYTHONPATH": on_z(self._server / "libs"),
            **own,
            **more,
        }

    @property
    def command(self):
        return [self._wine, PYTHON, on_z(self._folder / "command.py")]

    @property
    def server(self):
        """As the extension starts it."""
        return [self._wine, PYTHON, "-I", "-S", on_z(self._server / "serve.py")]

    def hunkwise(self, *arguments, **options):
        """A `Path` is passed with its drive and backslashes."""
        spelt = (on_z(each) if isinstance(each, Path) else each for each in arguments)
        return self._run([*self.command, *spelt], **options)

    def python(self, code, **options):
        """Give what a script prints."""
        script = self._folder / "script.py"
        script.write_text(code, "utf-8")
        result = self._run([self._wine, PYTHON, "-X", "utf8", on_z(script)], **options)
        assert (result.status, result.err.decode()) == (0, ""), result
        return result.out.decode().splitlines()

    def _run(self, command, stdin=b"", cwd=None, **variables):
        """All three streams are pipes, or Python stops with "Invalid handle"."""
        options = {"env": self.environment(**variables), "cwd": cwd or self._folder, "timeout": 240}
        done = subprocess.run(command, input=stdin, capture_output=True, **options)
        return Result(done.returncode, done.stdout, done.stderr)
