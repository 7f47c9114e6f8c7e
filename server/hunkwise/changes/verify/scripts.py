"""Recognises the commands that installers write, which no wheel has byte for byte."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hunkwise.lazy import regex
from hunkwise.text import from_bytes

if TYPE_CHECKING:
    import ast

    from hunkwise.sources.environment import Site

_PYTHON = rb"(?i:python|pypy|graalpy)[\w.-]*"
_SHELL_WORD = (
    rb"""(?:"\$\(dirname -- "\$\(realpath -- "\$0"\)"\)"/)?"""  # A relocatable environment's.
    rb"""(?:'[^'\\\r\n]*%b'|"[^"'$`\\\r\n]*%b"|[\w/.+@~=,:\x80-\xff-]*%b)""" % ((_PYTHON,) * 3)
)
_SHEBANG = regex(
    rb"""(?![^\n]*\n?[^\n]*coding[:=](?! utf-8))(?:"""
    rb"""#!/bin/sh\n'''exec' %b "\$0" "\$@"(?:\n' '''| #''')\n"""
    rb"""|#!(?:(?! -\w)[^\r\n])*%b"?(?: -[EIPSsu]+)?\r?\n)""" % (_SHELL_WORD, _PYTHON)
)
_RELOCATABLE = '"$(dirname -- "$(realpath -- "$0")")"/'
_INTERPRETER = regex(
    r"""#!/bin/sh\n'''exec' (?P<word>.*) "\$0"|#! ?(?P<line>[^\r\n]*?)(?: -[EIPSsu]+)?\r?\n"""
)
_PYTHON_NAME = regex(r"(?i:python|pypy|graalpy)[\d.]*[dmtw]*(?:\.exe)?")
_OWN_PYTHON = ("pyvenv.cfg", "conda-meta")
_SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/usr/local/bin")
_ENTRY = regex(r"([^=]+?)\s*=\s*([\w.]+)\s*:\s*([\w.]+)\s*(?:\[.*\])?")
_TIDIES_ARGV = regex(
    r"sys\.argv\[0\] = (?:re\.sub\('[^']*', '', sys\.argv\[0\]\)"
    r"|sys\.argv\[0\](?:\.removesuffix\('[^']*'\)|\[:-\d+\]))"
)
_TEST = regex(r"__name__ == '__main__'|sys\.argv\[0\]\.endswith\('[^']*'\)")


class EntryPoint(NamedTuple):
    module: str
    function: str

    def __str__(self) -> str:
        return f"{self.module}:{self.function}"


def commands_in(entry_points: str) -> dict[str, EntryPoint]:
    """Read the commands that an `entry_points.txt` declares."""
    commands, group = {}, ""
    for line in map(str.strip, entry_points.splitlines()):
        if line.startswith("["):
            group = line.strip("[] ")
        elif group in ("console_scripts", "gui_scripts") and (entry := _ENTRY.fullmatch(line)):
            commands[entry[1]] = EntryPoint(entry[2], entry[3])
    return commands


def entry_point_of(file_name: str, commands: dict[str, EntryPoint]) -> EntryPoint | None:
    """Find what a command should start. pip's own are also written with Python's version."""
    name = re.sub(r"(?:\.exe|-script\.pyw?)$", "", file_name)
    return commands.get(name) or commands.get(re.sub(r"-?\d\.?\d*$", "", name))


def after_shebang(script: bytes) -> bytes | None:
    """Give what follows the lines that an installer wrote to start Python, if there are such."""
    match = _SHEBANG.match(script)
    return script[match.end() :] if match else None


def foreign_interpreter(script: bytes, site: Site) -> str | None:
    """Give what a script's `#!` line starts, unless that is the environment's own Python.

    A folder that has none may use the system's, or the one that runs this check.
    """
    if not (match := _INTERPRETER.match(from_bytes(script))):
        return None
    stated, own = match["word"] or match["line"], site.location.resolve() / site.scripts
    path = Path(stated.removeprefix(_RELOCATABLE).strip("'\"") if match["word"] else stated)
    path = own / path if match["word"] and stated.startswith(_RELOCATABLE) else path
    if not (path.is_absolute() and stated.isprintable() and _PYTHON_NAME.fullmatch(path.name)):
        return stated
    if not match["word"] and " " in stated:  # pip writes that, though the system stops at a space.
        spelt = (os.path.normpath(own), os.path.normpath(site.location / site.scripts))
        return None if str(path.parent) in spelt else stated
    if site.is_off_limits(stated):
        return stated
    trusted: list[str | Path] = [own] if site.to_prefix else []
    if not site.to_prefix or not any(os.path.lexists(own / ".." / mark) for mark in _OWN_PYTHON):
        python = Path(sys.executable)
        trusted += [*_SYSTEM_FOLDERS, python.parent, python.resolve().parent]
    return None if os.path.realpath(path.parent) in map(os.path.realpath, trusted) else stated


def only_starts(script: bytes, entry: EntryPoint) -> bool:
    """Whether a launcher calls its entry point and does nothing else. It is parsed, never run."""
    import ast
    import warnings

    body = after_shebang(script)
    if body is None or len(body) > 4096:
        return False
    needed = {
        f"from {entry.module} import {entry.function.partition('.')[0]}",
        f"sys.exit({entry.function}())",
    }
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = _statements(ast.parse(body).body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    others = statements - needed - {"import re", "import sys"}
    return needed <= statements and all(map(_TIDIES_ARGV.fullmatch, others))


def _statements(block: list[ast.stmt]) -> set[str]:
    """Spell each statement in one way, looking inside the tests that launchers make."""
    import ast

    spelled = set()
    for node in block:
        if isinstance(node, ast.If) and _TEST.fullmatch(ast.unparse(node.test)):
            spelled |= _statements(node.body + node.orelse)
        else:
            spelled.add(ast.unparse(node))
    return spelled
