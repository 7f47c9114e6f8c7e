"""Whether a file that a diff calls binary is so, and whether the data given for it is true."""

from __future__ import annotations

import codecs

from hunkwise.changes.difference import Difference
from hunkwise.changes.members import Member, Members
from hunkwise.changes.verify.model import VERIFIED_BY_WHEELS, Verification
from hunkwise.lazy import regex
from hunkwise.sources.files import ArchiveKind
from hunkwise.syntax import binary_patch
from hunkwise.syntax.hashes import SHA256, Hasher
from hunkwise.syntax.model import Section, Side
from hunkwise.text import Text
from hunkwise.wording import escape_unprintable

_CONTROL = regex(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_RUN_AS_TEXT = (".py", ".pyw", ".pyi", ".pth", ".start", ".sh", "/METADATA", "/entry_points.txt")


def verify_binary(
    text: Text, section: Section, members: Members, kind: ArchiveKind
) -> Verification:
    name, header = escape_unprintable(section.path or ""), text.line_span(section.start)
    if not members.is_binary and _is_text(section.path or "", members):
        message = f"The diff calls {name} binary, which hides a change to its text"
        return Verification.contradicted(Difference(header, message))
    try:
        blocks = binary_patch.read_blocks(text, section)
        for block, side in zip(blocks or (), (Side.NEW, Side.OLD), strict=False):
            if not _gives(block, members.side(side.other), members.side(side)):
                message = f"This data does not give {name} as the {side} {kind} has it"
                return Verification.contradicted(Difference(text.line_span(block.line), message))
    except binary_patch.DamagedData as error:
        message = f"This is not the data of {name}: {error}"
        return Verification.contradicted(Difference(text.line_span(error.line), message))
    if blocks:
        return VERIFIED_BY_WHEELS
    if members.are_alike and section.old_path == section.new_path:
        message = f"The diff says that {name} changes, but it is the same in both {kind}s"
        return Verification.contradicted(Difference(header, message))
    return Verification.unchecked("a binary file's content is not shown")


def _gives(block: binary_patch.Block, source: Member, real: Member) -> bool:
    """A delta copies from anywhere in its source, so only that is read whole."""
    hasher, size = Hasher(SHA256), real.size or 0
    for chunk in [block.apply(source.read(), size)] if block.is_delta else block.literal(size):
        hasher.update(chunk)
    return hasher.result() == real.hash


def _is_text(path: str, members: Members) -> bool:
    """Tell text from data that merely has no NUL, which some viewers call binary too."""
    if path.lower().endswith(tuple(map(str.lower, _RUN_AS_TEXT))):
        return True
    if any(member.head.startswith(b"#!") for member in members):
        return True
    chunks = (chunk for member in members for chunk in member.stream())
    return all(map(_is_utf8, members)) or not any(map(_CONTROL.search, chunks))


def _is_utf8(member: Member) -> bool:
    try:
        for _ in codecs.iterdecode(member.stream(), "utf-8"):
            pass
    except UnicodeDecodeError:
        return False
    return True
