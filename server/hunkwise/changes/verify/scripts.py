"""Recognises the commands that installers write, which no wheel has byte for byte."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from hunkwise.lazy import regex

if TYPE_CHECKING:
    import ast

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
