"""Whether a section's hunks turn its old blob into its new one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.changes.difference import Difference, is_same_line, line_difference
from hunkwise.changes.model import Verdict
from hunkwise.changes.verify.model import Basis, BlobMismatch, Verification
from hunkwise.sources.git.blobs import Blobs
from hunkwise.sources.git.repository import Blob
from hunkwise.syntax import binary_patch, headers
from hunkwise.syntax.blob_ids import (
    SHORT_ID,
    SUBMODULE,
    IndexLine,
    submodule_content,
)
from hunkwise.syntax.lines import changed_bytes, section_lines
from hunkwise.syntax.model import Section, Side
from hunkwise.syntax.rebuild import rebuild
from hunkwise.text import Text, from_bytes, split_lines, to_bytes
from hunkwise.wording import escape_unprintable


class Sides(NamedTuple):
    """A file's two blobs, as far as they are known. A side with no file has an empty one."""

    old: Blob | None = None
    new: Blob | None = None

    def side(self, side: Side) -> Blob | None:
        return self.old if side is Side.OLD else self.new


class BlobCheck:
    """`ids` are the `index` line's, or longer ones that a commit supplies."""

    def __init__(self, text: Text, section: Section, ids: IndexLine, blobs: Blobs) -> None:
        self._text = text
        self._section = section
        self._ids = ids
        self._blobs = blobs
        self._name = escape_unprintable(section.path or "")
        self._most = blobs.repository.limits.document_size

    def verify(self) -> tuple[Verification, Sides]:
        """Rebuild one side from the other, and compare its id. Raises `SourceError`."""
        section = self._section
        for side in Side:
            if bool(self._ids.side(side).strip("0")) != bool(section.side_path(side)):
                if section.side_path(side):
                    return _unchecked(f"its {side} blob id is all zeros"), Sides()
                message = f"There is no {side} file, so its blob id should be all zeros"
                return self._mismatch(side, message, "0" * 64), Sides()
        if section.binary and binary_patch.read_blocks(self._text, section) is None:
            return _unchecked("a binary file's content is not shown"), Sides(*map(self.find, Side))
        source, blob = Side.OLD, self.find(Side.OLD)
        if not blob:
            source, blob = Side.NEW, self.find(Side.NEW)
        if not blob:
            reason = f"the repository has neither blob {self._ids.old[:SHORT_ID]} nor its successor"
            return _unchecked(reason)._replace(lacks_evidence=True), Sides()
        made = self._rebuilt(blob, source)
        sides = Sides(*(blob, made)[:: 1 if source is Side.OLD else -1])
        is_right = made and made.id.startswith(self._ids.side(source.other))
        if is_right and made and (not section.binary or self._is_reversible(made, blob, source)):
            return Verification(Verdict.VERIFIED, Basis.BLOBS), sides
        if self._is_recoded(real := Sides(*map(self.find, Side))):
            return _unchecked("the file is not in UTF-8, and its lines were converted"), real
        return self._explain(blob, made, source), sides

    def has_true_lines(self) -> bool:
        """Tell whether both blobs have each line where the hunks put it. Raises `SourceError`."""
        return all(
            (blob := self.find(side)) and not self._first_false_line(blob, side) for side in Side
        )

    def find(self, side: Side) -> Blob | None:
        identifier, path = self._ids.side(side), self._section.side_path(side)
        if path and self._mode(side) == SUBMODULE:
            shown = self._blobs.hashed(changed_bytes(self._text, self._section, side), SUBMODULE)
            is_shown = shown.id.startswith(identifier)
            return shown if is_shown else Blob(identifier, submodule_content(identifier))
        return self._blobs.find(identifier, path)

    def _mode(self, side: Side) -> str | None:
        return self._section.old_mode if side is Side.OLD else self._section.new_mode

    def _rebuilt(self, blob: Blob, source: Side) -> Blob | None:
        data = rebuild(self._text, self._section, blob.data, source, self._most)
        if data == b"" and not self._section.side_path(source.other):
            return Blob("0" * 64, data)
        return None if data is None else self._blobs.hashed(data, self._mode(source.other))

    def _is_reversible(self, made: Blob, blob: Blob, source: Side) -> bool:
        """Hold the second block of a binary patch, which gives the old file, to it too."""
        blocks = binary_patch.read_blocks(self._text, self._section) or ()
        back = rebuild(self._text, self._section, made.data, source.other, self._most)
        return len(blocks) < 2 or back == blob.data

    def _is_recoded(self, sides: Sides) -> bool:
        """Tell whether lines differ, but only as an editor shows bytes that are not UTF-8."""
        differs = False
        for side, blob in zip(Side, sides, strict=True):
            file = split_lines(from_bytes(blob.data)) if blob else []
            for line in section_lines(self._text, self._section) if blob else ():
                if (at := line.index_in(side)) is None:
                    continue
                if at >= len(file):
                    return False
                if line.text != file[at]:
                    data, differs = to_bytes(file[at]), True
                    shown = data.decode(errors="replace"), data.decode("latin-1")
                    if shown[0] == file[at] or line.text not in shown:
                        return False
        return differs

    def _explain(self, blob: Blob, made: Blob | None, source: Side) -> Verification:
        side, stated = source.other, self._ids.side(source.other)
        real = self.find(side) if made else blob
        false_line = real and self._first_false_line(real, side if made else source)
        if not made or made.id.startswith(stated) or not self._section.side_path(side):
            what = "This data does not" if self._section.binary else "These hunks do not"
            old, new = self._ids.old[:SHORT_ID], self._ids.new[:SHORT_ID]
            effect = f"turn blob {old} into {new}" if new.strip("0") else f"delete blob {old}"
            return self._mismatch(source, f"{what} {effect}", None, false_line)
        what = "This data gives" if self._section.binary else "These hunks give"
        length = min(len(stated), SHORT_ID)
        message = (
            f"{what} {self._name} the {side} blob id {made.id[:length]}, not {stated[:length]}"
        )
        return self._mismatch(side, message, made.id, false_line)

    def _first_false_line(self, blob: Blob, side: Side) -> Difference | None:
        file = split_lines(from_bytes(blob.data))
        for line in section_lines(self._text, self._section):
            if (at := line.index_in(side)) is not None:
                real = file[at] if at < len(file) else None
                if real is None or not is_same_line(line.text, real):
                    return line_difference(line, at, real, f"the {side} blob")
        return None

    def _mismatch(
        self, side: Side, message: str, true_id: str | None, false_line: Difference | None = None
    ) -> Verification:
        mismatch = BlobMismatch(side, message, true_id, false_line)
        return Verification(Verdict.CONTRADICTED, Basis.BLOBS, omits=True, blob_mismatch=mismatch)


def false_starts(text: Text, section: Section) -> Iterator[Difference]:
    """Find the hunks whose new start does not follow from the old one. git does not mind them."""
    growth = 0
    for hunk in section.hunks:
        expected = hunk.first(Side.OLD) + growth + bool(hunk.new_length)
        if hunk.new_start != expected or (hunk.old_length and not hunk.old_start):
            yield Difference(
                headers.ranges_span(text, hunk),
                f"Old line {hunk.old_start:,} becomes line {expected:,}, not {hunk.new_start:,}",
            )
        growth += hunk.added - hunk.removed


def _unchecked(reason: str) -> Verification:
    return Verification(Verdict.UNCHECKED, Basis.BLOBS, reason)
