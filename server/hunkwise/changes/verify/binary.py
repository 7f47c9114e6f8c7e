"""Whether a file that a diff calls binary is so, and whether the data given for it is true."""

from __future__ import annotations

from hunkwise.changes.content import Content
from hunkwise.changes.difference import Difference
from hunkwise.changes.verify.model import VERIFIED_BY_WHEELS, Verification
from hunkwise.lazy import regex
from hunkwise.sources.files import ArchiveKind
from hunkwise.syntax import binary_patch
from hunkwise.syntax.model import Section, Side
from hunkwise.text import Text
from hunkwise.wording import escape_unprintable

_CONTROL = regex(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_RUN_AS_TEXT = (".py", ".pyw", ".pyi", ".pth", ".start", ".sh", "/METADATA", "/entry_points.txt")


def verify_binary(
    text: Text, section: Section, content: Content, kind: ArchiveKind
) -> Verification:
    name, header = escape_unprintable(section.path or ""), text.line_span(section.start)
    if not content.is_binary and _is_text(section.path or "", content):
        message = f"The diff calls {name} binary, which hides a change to its text"
        return Verification.contradicted(Difference(header, message))
    try:
        blocks = binary_patch.read_blocks(text, section)
        for block, side in zip(blocks or (), (Side.NEW, Side.OLD), strict=False):
            real = content.side(side) or b""
            if block.apply(content.side(side.other) or b"", len(real)) != real:
                message = f"This data does not give {name} as the {side} {kind} has it"
                return Verification.contradicted(Difference(text.line_span(block.line), message))
    except binary_patch.DamagedData as error:
        message = f"This is not the data of {name}: {error}"
        return Verification.contradicted(Difference(text.line_span(error.line), message))
    if blocks:
        return VERIFIED_BY_WHEELS
    if content.old == content.new and section.old_path == section.new_path:
        message = f"The diff says that {name} changes, but it is the same in both {kind}s"
        return Verification.contradicted(Difference(header, message))
    return Verification.unchecked("a binary file's content is not shown")


def _is_text(path: str, content: Content) -> bool:
    """Tell text from data that merely has no NUL, which some viewers call binary too."""
    if path.lower().endswith(tuple(map(str.lower, _RUN_AS_TEXT))):
        return True
    versions = [data for data in content if data]
    if any(data.startswith(b"#!") for data in versions):
        return True
    try:
        for data in versions:
            data.decode()
    except UnicodeDecodeError:
        return not any(map(_CONTROL.search, versions))
    return True
