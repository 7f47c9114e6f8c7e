"""Paths that are special on Windows. tests/windows/ has what follows from this."""

import subprocess

import pytest

from hunkwise.lsp.view_cache import safe_parts
from hunkwise.sources import windows_paths
from support.builders import write
from support.checks import cli
from support.git import git

REFUSED = [
    *(r"\\host\share\f", "//host/share/f", r"/\host/f", r"\\?\C:\f", r"\??\UNC\host\f"),
    *(
        "C:f",
        "D:/f",
        "f:stream",
        "a/CON",
        "nul.txt",
        "Aux .py",
        "COM1/f",
        "f.",
        "d /f",
        "a?",
        "...",
    ),
]
USABLE = ["", "f", "../../Scripts/x.exe", r"a\.\b", "c:/tree/f", "console.py", "com10", ".a/ b"]


@pytest.mark.parametrize("path", REFUSED + USABLE)
def test_only_windows_refuses_them(monkeypatch, path):
    assert windows_paths.refusal(path, r"C:\tree") is None
    monkeypatch.setattr(windows_paths, "IS_WINDOWS", True)
    assert bool(windows_paths.refusal(path, r"C:\tree")) == (path in REFUSED)


@pytest.mark.parametrize("name", REFUSED + USABLE)
def test_any_view_has_a_name_that_windows_can_store(name):
    assert not any(map(windows_paths.is_special, safe_parts(name)))


@pytest.mark.parametrize("name", [".git./x", "GIT~1/x", ".git:s/x", "a/.git /x", ".gitx", "git~2"])
def test_other_names_of_the_git_folder_are_refused_as_by_git(tmp_path, name):
    patch = f"diff --git a/{name} b/{name}\nnew file mode 100644\n"
    patch += f"--- /dev/null\n+++ b/{name}\t\n@@ -0,0 +1 @@\n+a\n"
    git(write(tmp_path, {"p.diff": patch}), "init")
    by_git = subprocess.run(["git", "apply", "p.diff"], cwd=tmp_path, capture_output=True)
    result = cli("check", tmp_path / "p.diff", "--root", tmp_path)
    assert ("git writes nothing into .git" in result.out) == bool(by_git.returncode)
