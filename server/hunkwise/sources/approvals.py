"""The project's file of approvals, which docs/approvals.md describes."""

from __future__ import annotations

import json
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from hunkwise.lazy import lazy, regex
from hunkwise.settings import Limits
from hunkwise.sources import disk
from hunkwise.sources.files import SourceError
from hunkwise.sources.watch import Watch
from hunkwise.syntax.layout import normal_name
from hunkwise.wording import escape_unprintable

T = TypeVar("T")

NAME = "hunkwise-approvals.toml"
VERSION = 1
_HEAD = f"""\
# Locked releases that were reviewed. `hunkwise approve` writes this, and `hunkwise check` reads it.
# Anyone who can edit this file can approve, so review changes to it.
version = {VERSION}
"""
_UNMERGED = "it has a merge's conflict markers; take one side, and approve the other's bump again"
_STATEMENT = regex(r"(?m)^\ufeff?[ \t]*[^\s#\ufeff]")
_RECORD_START = regex(r"(?m)^(?:#.*\n)*+(\[\[approval\]\])?")
"""With the comments right above it. Other comments match too, so that each is read once."""


class Approval(NamedTuple):
    package: str
    version: str
    replaces: tuple[str, ...]
    source: str
    hosts: tuple[str, ...]
    hashes: tuple[str, ...]
    unhashed: bool
    reviewer: str
    day: date | None
    note: str

    @property
    def order(self) -> Approval:
        """Its place in the file. A reviewer's second approval of the same has the same place."""
        return self._replace(replaces=(), day=date.min, note="")


class ApprovalsFile:
    """The nearest one above any of `starts`, unless the user has `stated` which."""

    def __init__(self, starts: Sequence[Path], watch: Watch, stated: Path | None = None) -> None:
        self._starts, self._watch, self._stated = starts, watch, stated

    @lazy
    def path(self) -> Path:
        """Where it is, or else where it belongs: at the top of the repository or the project."""
        if self._stated:
            return self._watch.add(self._stated)
        ways = [list(_up_to_repository(start)) for start in self._starts]
        for folder in (folder for way in ways for folder in way):
            if _is_there(self._watch.add(folder / NAME)):
                return folder / NAME
        tops = (
            folder
            for way in ways
            for mark in (".git", "pyproject.toml")
            for folder in way
            if (folder / mark).exists()
        )
        return next(tops, self._starts[-1] if self._starts else Path.cwd()) / NAME

    def load(self) -> list[Approval] | None:
        """None if the project keeps none. Raises `SourceError`."""
        return self._parse(self._read()) if self._stated or _is_there(self.path) else None

    def add(self, approvals: Iterable[Approval]) -> None:
        """Put each in its place, and leave every other byte as it is. Raises `SourceError`."""
        if self.path.is_symlink():
            raise SourceError(f"{self.path} is a link, which is not written through")
        text = self._read() if _is_there(self.path) else ""
        line_end = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
        present, text = self._parse(text), text.replace(line_end, "\n")
        text = text and text.removesuffix("\n") + "\n"
        if not _STATEMENT.search(text):
            text += _HEAD
        starts = [found.start() for found in _RECORD_START.finditer(text) if found[1]]
        if len(starts) != len(present):
            raise SourceError(f"{self.path}: start each approval with [[approval]] on its own line")
        head, *blocks = map(text.__getitem__, map(slice, [0, *starts], [*starts, None]))
        records = _inserted(approvals, list(zip(present, blocks, strict=True)))
        text = "\n".join(part.rstrip("\n") + "\n" for part in (head, *(b for _, b in records)))
        if len(self._parse(text)) != len(records):
            raise SourceError(f"{self.path} has a form that cannot be added to; edit it by hand")
        disk.replace_file(self.path, text.replace("\n", line_end).encode())

    def _read(self) -> str:
        try:
            return disk.read_file(self.path, Limits()).decode()
        except (SourceError, UnicodeError) as error:
            raise SourceError(f"cannot read {self.path}: {error}") from error

    def _parse(self, text: str) -> list[Approval]:
        from hunkwise.syntax import toml

        try:
            table = toml.loads(text.removeprefix("\ufeff"))
            if (version := table.get("version")) is None:
                if table:
                    raise ValueError(f"it needs `version = {VERSION}` at its top")
            elif type(version) is not int or version != VERSION:
                raise ValueError(f"its version is {version!r}, not {VERSION}; upgrade Hunkwise")
            return [_approval(record) for record in _field(table, "approval", list, [])]
        except ValueError as error:
            why = _UNMERGED if "\n<<<<<<< " in text else escape_unprintable(str(error))
            raise SourceError(f"{self.path}: {why}") from error


def _inserted(
    approvals: Iterable[Approval], records: list[tuple[Approval, str]]
) -> list[tuple[Approval, str]]:
    """Put each above the first record that sorts after it, also in a file that was reordered.

    A reviewer's earlier record of the same is renewed, unless those of its lines were edited.
    """
    places = {
        approval.order: at
        for at, (approval, block) in reversed(list(enumerate(records)))
        if approval.day and all(lines in block for lines in _renewable(approval))
    }
    highest = list(accumulate((approval.order for approval, _ in records), max))
    added: dict[Approval, tuple[Approval, str]] = {}
    for fresh in approvals:
        at = places.get(fresh.order)
        earlier, block = added.get(fresh.order, (fresh, "")) if at is None else records[at]
        fresh = fresh._replace(note=fresh.note or earlier.note)
        if at is None:
            added[fresh.order] = fresh, _written(fresh)
        else:
            for old, new in zip(_renewable(earlier), _renewable(fresh), strict=True):
                block = block.replace(old, new, 1)
            records[at] = fresh, block
    for order in sorted(added, reverse=True):
        records.insert(bisect(highest, order), added[order])
    return records


def _is_there(path: Path) -> bool:
    """A broken link counts, so that it is reported and does not turn approvals off."""
    return path.exists() or path.is_symlink()


def _up_to_repository(start: Path) -> Iterator[Path]:
    for folder in (start, *start.parents):
        yield folder
        if (folder / ".git").exists():
            return


def _approval(record: object) -> Approval:
    if not isinstance(record, dict) or not record.get("package"):
        raise ValueError("an approval has no `package`")
    return Approval(
        normal_name(_field(record, "package", str, "")),
        _field(record, "version", str, ""),
        _strings(record, "from"),
        _field(record, "source", str, ""),
        tuple(sorted(_strings(record, "hosts"))),
        tuple(sorted(map(str.lower, _strings(record, "hashes")))),
        _field(record, "unhashed", bool, False),
        _field(record, "reviewer", str, ""),
        _field(record, "date", date, date.min) if "date" in record else None,
        _field(record, "note", str, ""),
    )


def _field(table: dict[str, Any], key: str, kind: type[T], default: T) -> T:
    if not isinstance(value := table.get(key, default), kind):
        raise ValueError(f"`{key}` cannot be {value!r:.80}")
    return value


def _strings(table: dict[str, Any], key: str) -> tuple[str, ...]:
    return tuple(_field({key: each}, key, str, "") for each in _field(table, key, list, []))


def _written(approval: Approval) -> str:
    return "[[approval]]\n" + "".join(_lines(approval).values())


def _renewable(approval: Approval) -> tuple[str, str]:
    """Give the two runs of lines that may differ in a second approval of the same."""
    lines = _lines(approval)
    return f"\n{lines['version']}{lines['from']}", f"\n{lines['date']}{lines['note']}"


def _lines(approval: Approval) -> dict[str, str]:
    hashes = "".join(f"    {_string(each)},\n" for each in approval.hashes)
    fields = {
        "package": _string(approval.package),
        "version": _string(approval.version),
        "from": approval.replaces and f"[{', '.join(map(_string, approval.replaces))}]",
        "source": approval.source and _string(approval.source),
        "hosts": approval.hosts and f"[{', '.join(map(_string, approval.hosts))}]",
        "reviewer": _string(approval.reviewer),
        "date": approval.day,
        "note": approval.note and _string(approval.note),
        "unhashed": approval.unhashed and "true",
        "hashes": f"[\n{hashes}]" if hashes else "[]",
    }
    return {key: f"{key} = {value}\n" if value else "" for key, value in fields.items()}


def _string(text: str) -> str:
    """Write a TOML string in which nothing is invisible. JSON's escapes are TOML's too."""
    valid = json.dumps(text.encode(errors="backslashreplace").decode(), ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in valid)
