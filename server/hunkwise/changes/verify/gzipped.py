"""Whether what a diff shows of a gzipped member's content is true."""

from __future__ import annotations

from hunkwise.changes.content import Content
from hunkwise.changes.difference import Difference
from hunkwise.changes.members import Members
from hunkwise.changes.model import Verdict
from hunkwise.changes.unpacking import Gzipped
from hunkwise.changes.verify.header import false_headings
from hunkwise.changes.verify.hunks import HunkCheck
from hunkwise.changes.verify.model import VERIFIED_BY_WHEELS, Verification
from hunkwise.sources.evidence import FilePair
from hunkwise.syntax.model import Section, Side, Unpacked
from hunkwise.text import Text, is_binary
from hunkwise.wording import escape_unprintable


def verify_gzipped(text: Text, section: Section, pair: FilePair, packed: Members) -> Verification:
    name = escape_unprintable(section.path or "")
    member = Gzipped(pair, section.old_path, section.new_path)

    kind = pair.kind

    def contradicted(message: str) -> Verification:
        return Verification.contradicted(Difference(text.line_span(section.start), message))

    heads = (each.head for each in packed if each.size)
    if not all(is_binary(head) or head.startswith(b"\x1f\x8b") for head in heads):
        return contradicted(f"The diff calls {name} a gzip file, which hides a change to its text")
    if packed.are_alike and section.old_path == section.new_path:
        return contradicted(
            f"The diff says that {name} changes, but it is the same in both {kind}s"
        )
    if not member.form:
        return Verification.unchecked(f"it was not unpacked: {member.why_packed}", omits=True)
    if section.unpacked is Unpacked.SAME and not section.hunks:
        if member.form is Unpacked.SAME:
            return VERIFIED_BY_WHEELS
        return contradicted(f"The diff says that {name} keeps its content, but the {kind}s differ")
    if member.form not in (section.unpacked, Unpacked.SAME):
        return Verification.unchecked(f"its note should say “{member.form}”", omits=True)
    content = Content(*map(member.shown, Side))
    # Only Hunkwise writes such sections, and it hides no line end.
    result = HunkCheck(text, section, content, lambda _hidden: True, kind).verify()
    if result.verdict is Verdict.CONTRADICTED:
        return result
    return result._replace(false_labels=tuple(false_headings(text, section, content.old or b"")))
