"""Checks a wheel's `entry_points.txt`, from which installers make commands."""

from __future__ import annotations

import configparser
from collections.abc import Iterable, Iterator

from hunkwise.lazy import regex
from hunkwise.sources.archives.flaws import Flaw
from hunkwise.sources.archives.wheel_layout import check_command
from hunkwise.syntax import layout

_COMMAND_GROUPS = ("console_scripts", "gui_scripts")
_FUNCTION = regex(r"\w+(?:\.\w+)*:\w+(?:\.\w+)* *(?:\[[^\]\n]*\])?")
_ODD_CHARACTER = regex(r"[^\w.+/\\-]")


class _IniParser(configparser.RawConfigParser):
    def optionxform(self, optionstr: str) -> str:
        return optionstr


def check(text: str, members: Iterable[str]) -> Iterator[Flaw]:
    """Read it both ways: line by line as pip does, and as an INI file as uv and installer do."""
    parser = _IniParser(delimiters=("=",))
    try:
        parser.read_string(text, "entry_points.txt")
    except (configparser.Error, AttributeError) as error:  # The latter after a nameless entry.
        cause = " ".join(str(error).split())
        yield Flaw("entry_points.txt is not a valid INI file, so uv refuses it: {}", cause)
        return
    by_line = []
    for group, line in _lines(text):
        name, equals, target = line.partition("=")
        if not equals:
            yield Flaw('The line "{}" of entry_points.txt has no "="; pip refuses it', line)
        elif group in _COMMAND_GROUPS:
            by_line.append((name.strip(), target.strip()))
    commands = [
        item for group in _COMMAND_GROUPS if group in parser for item in parser.items(group)
    ]
    if differences := sorted(set(commands) ^ set(by_line)):
        template = 'pip and uv disagree on whether entry_points.txt has the command "{} = {}"'
        yield Flaw(template, *differences[0], ambiguous=True)
    yield from _check_commands(commands, members)


def _lines(text: str) -> Iterator[tuple[str, str]]:
    group = None
    for line in map(str.strip, text.splitlines()):
        if line.startswith("[") and line.endswith("]"):
            group = line.strip("[]")
        elif line and not line.startswith("#") and group is not None:
            yield group, line


def _check_commands(commands: list[tuple[str, str]], members: Iterable[str]) -> Iterator[Flaw]:
    taken = {layout.installed_path(member): member for member in members if ".data/" in member}
    for name, target in commands:
        yield from check_command(name)
        if not _FUNCTION.fullmatch(target):
            template = (
                'The command {} runs "{}", which is not MODULE:FUNCTION; pip or uv refuses it'
            )
            yield Flaw(template, name, target)
        if odd := _ODD_CHARACTER.search(name):
            template = (
                'The command "{}" has "{}" in its name; some versions of pip rename or refuse it'
            )
            yield Flaw(template, name, odd[0])
        if other := taken.get(layout.SCRIPTS + name):
            template = "The command {} of entry_points.txt overwrites {}; installer refuses it"
            yield Flaw(template, name, other, ambiguous=True)
        taken[layout.SCRIPTS + name] = f"the one that runs {target}"
