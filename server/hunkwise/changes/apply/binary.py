"""Applies the section of a binary file."""

from __future__ import annotations

from hunkwise.changes.apply.application import Application
from hunkwise.changes.apply.placement import Outcome
from hunkwise.changes.apply.tool import Tool
from hunkwise.settings import Limits
from hunkwise.syntax import binary_patch
from hunkwise.syntax.git_header import GitHeader
from hunkwise.syntax.hashes import blob_id
from hunkwise.syntax.model import Section, Side
from hunkwise.text import Text, from_bytes, split_lines, to_bytes

_FULL_ID = 40


def apply_binary(
    text: Text, section: Section, found: Application, source: Side
) -> tuple[Application, list[str]]:
    """Give the result and the new lines. git holds the file to both ids of the `index` line."""
    assert found.file
    lines, name, tool = found.file.lines, found.file.name, found.file.tool
    data = to_bytes("".join(lines)) if found.is_present else None
    step = 1 if source is Side.OLD else -1
    old_id, new_id = (GitHeader(text, section).blob_ids or ("", ""))[::step]
    if found.is_present and _has_id(data, new_id) and not _has_id(data, old_id):
        return found._replace(whole=Outcome.APPLIED), lines
    if old_id.strip("0") and not _has_id(data, old_id):
        conflict = f"This is for {name} with blob id {old_id[:12]}, but the tree has another"
        return found._replace(conflict=conflict), lines
    try:
        blocks = (binary_patch.read_blocks(text, section) or [])[source is Side.NEW :]
        result = blocks[0].apply(data or b"", Limits().document_size) if blocks else None
    except binary_patch.DamagedData as error:
        return found._replace(conflict=f"The data for {name} is of no use: {error}"), lines
    if result is not None and new_id.strip("0") and not _has_id(result, new_id):
        return found._replace(conflict=f"This data does not give blob {new_id[:12]}"), lines
    found = found._replace(whole=found.whole or Outcome.APPLIES)
    if tool is Tool.PATCH:
        found = found._replace(objection=f"patch cannot change a binary file, such as {name}")
    elif result is None and new_id != "0" * max(_FULL_ID, len(new_id)):
        objection = f"This has no data for {name}, so git refuses it; make the diff with --binary"
        found = found._replace(objection=objection)
    if result is None:
        return found, lines if new_id.strip("0") else []
    return found, split_lines(from_bytes(result))


def _has_id(data: bytes | None, stated: str) -> bool:
    ids = (blob_id(data, algorithm) for algorithm in ("sha1", "sha256"))
    return bool(stated) and any(identifier.startswith(stated) for identifier in ids)
