"""What a user can configure, and the one reader for it.

Editors send camelCase keys and pyproject.toml has kebab-case ones. Both mean the same.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

LEVELS = ("error", "warning", "info", "hint", "off")


class SettingsError(ValueError):
    """A setting has an unknown name or a value of the wrong kind."""


class Limits(NamedTuple):
    document_size: int = 512 << 20
    line_length: int = 64 << 20
    archive_members: int = 500_000
    expanded_size: int = 16 << 30
    delta_size: int = 64 << 20
    lock_size: int = 64 << 20
    lock_lines: int = 500_000


class Settings(NamedTuple):
    rules: Mapping[str, str] = MappingProxyType({})
    """Rule name to one of `LEVELS`."""
    select: frozenset[str] = frozenset()
    """When not empty, the only rules to report."""
    ignore: frozenset[str] = frozenset()
    root: Path | None = None
    wheels: Path | None = None
    limits: Limits = Limits()

    def updated(self, values: Mapping[str, object], base: Path) -> Settings:
        """Lay `values` over these settings. Empty values change nothing; paths start at `base`."""
        settings = self
        for key, value in values.items():
            match key, value:
                case _, None | "" | [] | {} if not value:
                    continue
                case "rules", dict(levels):
                    settings = settings._replace(rules={**self.rules, **_levels(levels)})
                case "select", list(names):
                    settings = settings._replace(select=frozenset(map(str, names)))
                case "ignore", list(names):
                    settings = settings._replace(ignore=frozenset(map(str, names)))
                case "root", str(path):
                    settings = settings._replace(root=_path(key, path, base))
                case "wheels", str(path):
                    settings = settings._replace(wheels=_path(key, path, base))
                case "limits", dict(limits):
                    settings = settings._replace(limits=self.limits._replace(**_limits(limits)))
                case _ if key in self._fields:
                    raise SettingsError(f"setting {key!r} cannot be {value!r}")
                case _:
                    raise SettingsError(f"unknown setting {key!r}; use {', '.join(self._fields)}")
        return settings


def _path(key: str, value: str, base: Path) -> Path:
    if "\0" in value:
        raise SettingsError(f"setting {key!r} cannot be {value!r}")
    try:
        return base / Path(value).expanduser()
    except RuntimeError:
        raise SettingsError(f"setting {key!r} is {value!r}, whose home folder is unknown") from None


def _levels(levels: dict[str, str]) -> dict[str, str]:
    for rule, level in levels.items():
        if level not in LEVELS:
            raise SettingsError(f"rules.{rule} is {level!r}; use {', '.join(LEVELS)}")
    return levels


def _limits(values: dict[str, object]) -> dict[str, int]:
    limits = {}
    for key, value in values.items():
        name = re.sub("-|(?=[A-Z])", "_", key).lower()
        if name not in Limits._fields:
            raise SettingsError(f"unknown limit {key!r}")
        if value is None:
            continue
        if type(value) is not int or value < 1:
            raise SettingsError(f"limits.{key} is {value!r}; use a positive whole number")
        limits[name] = value
    return limits
