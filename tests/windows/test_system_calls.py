"""What no command or request shows, under Windows Python."""

import pytest

from support.builders import write

pytestmark = pytest.mark.windows


def test_a_process_is_seen_to_end_and_asking_does_not_end_it(wine):
    script = """
import subprocess, sys
from hunkwise.lsp.transport import is_running
child = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
print(is_running(child.pid), child.poll())
child.communicate(b"\\n")
print(is_running(child.pid), child.returncode, is_running(999_999_996), is_running(10**30))
"""
    assert wine.python(script) == ["True None", "False 0 False False"]


def test_a_file_is_replaced_once_its_reader_lets_go(wine, tmp_path):
    """The first line also shows that Wine minds an open file, which other tests rest on."""
    script = """
import os, threading
from pathlib import Path
from hunkwise.sources import disk
from hunkwise.sources.files import SourceError
reader = open("f")
try:
    disk.replace_file(Path("f"), b"never", 0o400)
except SourceError:
    print("refused", os.listdir())
threading.Timer(0.1, reader.close).start()
disk.replace_file(Path("f"), b"new", 0o400)
print(open("f").read(), os.listdir())
"""
    assert wine.python(script, cwd=write(tmp_path, {"f": "old"})) == ["refused ['f']", "new ['f']"]


def test_no_share_device_or_other_drive_is_ever_looked_up(wine, tmp_path):
    """The calls that would reach one are replaced, so that none is made even if this fails."""
    script = r"""
import contextlib, os
from pathlib import Path
from hunkwise.changes.verify.scripts import foreign_interpreter
from hunkwise.settings import Limits
from hunkwise.sources.environment import Site
from hunkwise.sources.files import SourceError
from hunkwise.sources.folder import Folder
from hunkwise.sources.git.worktrees import working_tree_of
from hunkwise.sources.watch import Watch

def guarded(real):
    def call(path, *more, **options):
        if "elsewhere" in str(path):
            print("asked for", path)
            raise FileNotFoundError(2, "")
        return real(path, *more, **options)
    return call

for name in ("stat", "lstat", "readlink", "scandir", "listdir"):
    setattr(os, name, guarded(getattr(os, name)))
for name in ("realpath", "islink", "isdir", "isfile", "exists", "lexists"):
    setattr(os.path, name, guarded(getattr(os.path, name)))
files, site = Folder(Path.cwd(), Limits(), Watch()), Site(Path.cwd(), Limits(), Watch())
starts = "\\\\", "//", "/\\", "\\\\?\\UNC\\", "\\??\\UNC\\", "\\\\.\\pipe\\", "X:", "X:/", "X:\\"
for path in (start + "elsewhere/share/python.exe" for start in starts):
    for ask in (
        files.size, files.kind, files.read, files.link_target, site.locate, site.is_link,
        lambda path: list(files.walk(path)), lambda path: files.names("", path),
        lambda path: foreign_interpreter(f"#!{path}\n".encode(), site),
    ):
        with contextlib.suppress(SourceError):
            ask(path)
    Path("gitdir").write_text(path + "/.git")
    working_tree_of(Path.cwd(), Watch())
print(files.size("f"), files.size(os.path.abspath("f").lower()))
"""
    assert wine.python(script, cwd=write(tmp_path, {"f": "old"})) == ["3 3"]
