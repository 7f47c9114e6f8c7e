"""Read what pyproject.toml and setup.cfg tell an installer to run when it builds an sdist."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from hunkwise.lazy import regex

PYPROJECT, SETUP_CFG = "pyproject.toml", "setup.cfg"
BACKEND, BACKEND_PATH, REQUIRES = (
    f"build-system.{key}" for key in ("build-backend", "backend-path", "requires")
)
SETUP_REQUIRES = "options.setup_requires"
COMMANDS = ("tool.setuptools.cmdclass", "options.cmdclass")

Settings = dict[str, Any]
"""Values by their dotted keys."""

_KEYS = (
    *(BACKEND, BACKEND_PATH, REQUIRES, COMMANDS[0], "tool.poetry.build"),
    *("tool.pdm.build.custom-hook", "tool.pdm.build.run-setuptools"),
    *("tool.hatch.build.hooks", "tool.hatch.build.targets.wheel.hooks"),
    "tool.hatch.metadata.hooks.custom",
)
_SHOWN_KEY = regex(
    r"^(build-backend|backend-path|requires) *= *(?:\[(?:.*\n){0,40}?.*\]\r?$|.*)", re.MULTILINE
)


def read_toml(text: str) -> dict[str, Any] | None:
    from hunkwise.syntax import toml

    try:
        return toml.loads(text)
    except ValueError:
        return None


def lookup(table: object, dotted: str) -> Any:
    for key in dotted.split("."):
        table = table.get(key) if isinstance(table, dict) else None
    return table


def settings_in(name: str, text: str, *, whole: bool = True) -> Settings | None:
    """None for a whole file that cannot be parsed. Of hunks, only `[build-system]` is read."""
    if not whole:
        return dict(_shown_settings(text)) if name == PYPROJECT else {}
    if name == SETUP_CFG:
        return _setup_cfg(text)
    if (table := read_toml(text)) is None:
        return None
    return {key: value for key in _KEYS if (value := lookup(table, key)) not in (None, [])}


def _shown_settings(text: str) -> Iterator[tuple[str, Any]]:
    for found in _SHOWN_KEY.finditer(text):
        table = text[: found.start()].rpartition("\n[")[2] if "\n[" in text[: found.start()] else ""
        if not table or table.startswith("build-system]"):
            for key, value in (read_toml(found[0].strip()) or {}).items():
                yield f"build-system.{key}", value


def _setup_cfg(text: str) -> Settings | None:
    import configparser

    parser = configparser.RawConfigParser()
    with suppress(configparser.Error):
        parser.read_string(text)
        options = parser.items("options") if parser.has_section("options") else []
        values = {f"options.{key.replace('-', '_')}": value for key, value in options}
        return {
            key: values[key].strip().split("\n")
            for key in (SETUP_REQUIRES, COMMANDS[1])
            if values.get(key, "").strip()
        }
    return None


def strings_in(value: object, depth: int = 8) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif depth and isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings_in(inner, depth - 1)
