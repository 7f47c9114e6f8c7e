"""Gets `demo==1.0` with Hunkwise, pip or uv. Each says whose wheel it got, or None if it failed."""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from hunkwise.settings import Limits
from hunkwise.sources.artifact_spec import ArtifactSpec
from hunkwise.sources.files import SourceError, no_progress
from hunkwise.sources.index.download import download
from support.builders import wheel

MARK = "demo/owner.txt"
NAME = "demo-1.0-py3-none-any.whl"


def wheel_of(owner, folder, version="1.0"):
    return wheel(folder / owner, {MARK: owner}, version)


def fetch():
    return download(ArtifactSpec("demo", "1.0"), Limits(), no_progress)


def by_hunkwise():
    try:
        return _owner(fetch())
    except SourceError:
        return None


def by_pip():
    with tempfile.TemporaryDirectory() as folder:
        options = ["--no-input", "--no-cache-dir", "--disable-pip-version-check", "-d", folder]
        return _owner(Path(folder, NAME)) if _succeeds("pip", "download", *options) else None


def by_uv():
    with tempfile.TemporaryDirectory() as folder:
        options = ["--no-cache", "--python", sys.executable, "--target", folder]
        worked = _succeeds("uv", "pip", "install", *options)
        return Path(folder, MARK).read_text() if worked else None


def _succeeds(*arguments):
    command = [sys.executable, "-m", *arguments, "--no-deps", "demo==1.0"]
    return subprocess.run(command, stdin=subprocess.DEVNULL, timeout=60).returncode == 0


def _owner(path):
    with zipfile.ZipFile(path) as archive:
        return archive.read(MARK).decode()
