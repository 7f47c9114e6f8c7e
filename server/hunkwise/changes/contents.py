"""RECORD rows against the real files that they describe."""

from __future__ import annotations

from hunkwise.changes.model import Proof, Verdict
from hunkwise.sources import environment
from hunkwise.sources.evidence import Home
from hunkwise.sources.files import Files, SourceError, has_file
from hunkwise.syntax import layout
from hunkwise.syntax.record import Field, Row
from hunkwise.wording import count, plain


def file_of(row: Row, files: Files) -> str:
    """The row's path as the files know it. A backslash is a separator unless it is in the name."""
    if "\\" in row.path and not has_file(files, row.path):
        return row.path.replace("\\", "/")
    return row.path


def prove_at_home(row: Row, home: Home) -> list[Proof]:
    if not home.in_wheel and environment.is_cache(row.path.replace("\\", "/")):
        cause = "Python deletes and rewrites its byte code at will"
        return [Proof(row, Field.HASH, Verdict.UNCHECKED, cause)]
    if layout.is_own_file(row.path, "RECORD"):
        return [Proof(row, Field.HASH, Verdict.UNCHECKED, "RECORD cannot hold its own hash")]
    if home.in_wheel and layout.escapes(row.path):
        return [Proof(row, Field.HASH, Verdict.UNCHECKED, "the path leaves the wheel")]
    return prove_by_file(row, home.files, "the wheel" if home.in_wheel else "the file on disk")


def prove_by_file(row: Row, files: Files, against: str) -> list[Proof]:
    """A proof about the path means that the file is missing, or could not be looked at."""
    if not row.readable:
        return []
    path = file_of(row, files)
    name = plain(path)
    try:
        size = files.size(path)
        if size is None:
            where = f"not in {against}" if "wheel" in against else "not there"
            message = f"{name} is listed, but is {where}"
            return [Proof(row, Field.PATH, Verdict.CONTRADICTED, against, message)]
        actual = row.hash and files.hash(path, row.hash)
    except SourceError as error:
        return [Proof(row, Field.PATH, Verdict.UNCHECKED, str(error))]
    proofs = []
    if actual == row.hash and size == row.size and actual:  # Spare the usual case its messages.
        return [Proof(row, field, Verdict.VERIFIED, against) for field in (Field.HASH, Field.SIZE)]
    subject = f"{name} in {against}" if "wheel" in against else name
    if actual:
        message = f"Hash is {row.hash}, but {subject} has {actual}"
        verdict = Verdict.of(actual == row.hash)
        proofs.append(Proof(row, Field.HASH, verdict, against, message, actual=str(actual)))
    if row.size is not None:
        message = f"Size is {row.size:,}, but {subject} has {count(size, 'byte')}"
        verdict = Verdict.of(size == row.size)
        proofs.append(Proof(row, Field.SIZE, verdict, against, message, actual=str(size)))
    return proofs
