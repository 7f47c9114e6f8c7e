"""RECORD rows against the real files that they describe."""

from __future__ import annotations

from hunkwise.changes.model import FieldCheck, Verdict
from hunkwise.sources.files import Files, SourceError, has_file
from hunkwise.syntax.record import Field, Row
from hunkwise.wording import count, escape_unprintable


def file_of(row: Row, files: Files) -> str:
    """The row's path as the files know it. A backslash is a separator unless it is in the name."""
    if "\\" in row.path and not has_file(files, row.path):
        return row.path.replace("\\", "/")
    return row.path


def check_against_file(
    row: Row, files: Files, against: str, *, on_disk: bool = False, own: bool = False
) -> list[FieldCheck]:
    """Check a row's fields. A check of the path means that its file is missing or unreadable.

    `against` names the evidence. Messages name it too, unless the files are simply `on_disk`.
    `own` says that the row is from the files' own RECORD, so that a wrong hash means a change.
    """
    if not row.readable:
        return []
    path = file_of(row, files)
    name = escape_unprintable(path)
    try:
        size = files.size(path)
        if size is None:
            where = "not there" if on_disk else f"not in {against}"
            message = f"{name} is listed, but is {where}"
            return [FieldCheck(row, Field.PATH, Verdict.CONTRADICTED, against, message)]
        actual = row.hash and files.hash(path, row.hash)
    except SourceError as error:
        return [FieldCheck(row, Field.PATH, Verdict.UNCHECKED, str(error))]
    checks = []
    if actual == row.hash and size == row.size and actual:  # Spare the usual case its messages.
        return [
            FieldCheck(row, field, Verdict.VERIFIED, against) for field in (Field.HASH, Field.SIZE)
        ]
    subject = name if on_disk else f"{name} in {against}"
    if actual:
        message = f"Hash is {row.hash}, but {subject} has {actual}"
        if own:
            sizes = (
                ""
                if row.size in (None, size)
                else f"it has {count(size, 'byte')}, not {row.size:,}, and "
            )
            message = (
                f"{subject} was changed after RECORD was written: {sizes}its hash is {actual}, "
                f"not {row.hash}"
            )
        verdict = Verdict.of(actual == row.hash)
        checks.append(FieldCheck(row, Field.HASH, verdict, against, message, actual=str(actual)))
    if row.size is not None:
        message = f"Size is {row.size:,}, but {subject} has {count(size, 'byte')}"
        verdict = Verdict.of(size == row.size)
        checks.append(FieldCheck(row, Field.SIZE, verdict, against, message, actual=str(size)))
    return checks
