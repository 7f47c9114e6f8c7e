"""Applies the section of a binary file."""

from __future__ import annotations

from hunkwise.changes.apply.application import Application
from hunkwise.changes.apply.placement import Outcome
from hunkwise.changes.apply.tool import Tool
from hunkwise.settings import Limits
from hunkwise.sources import disk
from hunkwise.syntax import binary_patch
from hunkwise.syntax.blob_ids import has_id, index_line
from hunkwise.syntax.model import Section, Side
from hunkwise.text import Text, from_bytes, split_lines, to_bytes

_FULL_ID = 40


def apply_binary(
    text: Text, section: Section, found: Application, source: Side, limits: Limits
) -> tuple[Application, list[str]]:
    """Give the result and the new lines. git holds the file to both ids of the `index` line.

    Raises `SourceError` for a file that is past the limit.
    """
    assert found.file
    lines, name, tool = found.file.lines, found.file.name, found.file.tool
    data = to_bytes("".join(lines)) if found.is_present else None
    ids = index_line(text, section)
    old_id, new_id = (ids.side(source), ids.side(source.other)) if ids else ("", "")
    if found.is_present and has_id(data, new_id) and not has_id(data, old_id):
        return found._replace(whole=Outcome.APPLIED), lines
    if old_id.strip("0") and not has_id(data, old_id):
        conflict = f"This is for {name} with blob id {old_id[:12]}, but the tree has another"
        return found._replace(conflict=conflict), lines
    for size, _ in binary_patch.stated_sizes(text, section):
        disk.check_size(size, limits)
    try:
        blocks = (binary_patch.read_blocks(text, section) or [])[source is Side.NEW :]
    except binary_patch.DamagedData:  # It is reported with or without a tree.
        return found._replace(whole=Outcome.FAILS), lines
    try:
        result = blocks[0].apply(data or b"", limits.document_size) if blocks else None
    except binary_patch.DamagedData as error:
        return found._replace(conflict=f"The data for {name} is of no use: {error}"), lines
    if result is not None and new_id.strip("0") and not has_id(result, new_id):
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
