"""`[tool.hunkwise]` in the nearest pyproject.toml that has it."""

import re
from pathlib import Path

from hunkwise.settings import Limits, Settings, SettingsError
from hunkwise.sources import disk
from hunkwise.sources.files import SourceError
from hunkwise.sources.watch import Watch


def project_settings(*starts: Path, watch: Watch) -> Settings:
    """Look upwards from each folder in turn. Raises `SettingsError`."""
    for folder in dict.fromkeys(folder for start in starts for folder in (start, *start.parents)):
        path = watch.add(folder / "pyproject.toml")
        if (table := _read_table(path)) is not None:
            try:
                return Settings().updated(table, folder)
            except SettingsError as error:
                raise SettingsError(f"{path}: {error}") from error
    return Settings()


def _read_table(path: Path) -> dict[str, object] | None:
    try:
        data = disk.read_file(path, Limits())
    except SourceError:
        return None
    if b"hunkwise" not in data or not re.search(rb"tool\W{0,9}hunkwise|\[tool\]", data):
        return None
    from hunkwise.syntax import toml

    try:
        tool = toml.loads(data.decode("utf-8-sig")).get("tool")
    except ValueError as error:
        raise SettingsError(f"{path}: {error}") from error
    table = tool.get("hunkwise") if isinstance(tool, dict) else None
    return table if isinstance(table, dict) else None
