"""The fixes for one section's damaged hunks, and whether each is safe."""

from __future__ import annotations

from functools import cache, partial
from itertools import zip_longest

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.numbering import Numbering, number_hunks
from hunkwise.changes.apply.repairs import Choice, Reader, file_for
from hunkwise.lazy import lazy
from hunkwise.rules.model import Fix
from hunkwise.syntax import headers, miscounts
from hunkwise.syntax.model import Fault, Hunk, Section, Style
from hunkwise.syntax.repairs import Loss, recounted
from hunkwise.text import to_bytes

_TITLES = {
    Loss.SPACES: "Restore the space",
    Loss.NO_BREAK_SPACES: "Replace the no-break spaces",
    Loss.SIGNS: "Restore the + or -",
    Loss.EMPTY_LINES: "Restore the empty context",
    Loss.EXTRA_LINES: "Remove the extra empty lines",
}


class Repairs:
    def __init__(self, analysis: Analysis, section: Section) -> None:
        self._analysis, self._text, self._section = analysis, analysis.text, section
        tree, application = analysis.evidence.tree, analysis.applications.get(section.start)
        self.file = file_for(section, application)
        self._guessed = bool(tree and tree.guessed)
        self.reader = Reader(self._text, section, self.file, guessed=self._guessed)

    @lazy
    def choices(self) -> dict[int, Choice]:
        """By the line of each hunk that has numbers and can be repaired."""
        hunks, choices = self._section.hunks, {}
        for hunk, following in zip_longest(hunks, hunks[1:]):
            if hunk.style is not Style.UNIFIED:
                choice = Choice(recounted(hunk), True) if hunk.fault else None
            elif hunk.numbered and (hunk.fault or hunk.strays):
                choice = self.reader.choose(hunk, following)
                if choice and choice.repair.loss is Loss.COUNTS and self.is_cut_short(hunk):
                    choice = choice._replace(safe=False)
            else:
                continue
            if choice:
                choices[hunk.line] = choice
        return choices

    def is_cut_short(self, hunk: Hunk) -> bool:
        """Tell whether the document ends within a hunk: by its shape, its ids or a diffstat."""
        analysis, text, section = self._analysis, self._text, self._section
        if self.reader.is_cut_short(hunk):
            return True
        if hunk.style is not Style.UNIFIED or not miscounts.may_be_cut_short(text, hunk):
            return False
        *earlier, last = analysis.document.changesets
        outer = range(last.start if earlier else 0, len(text))
        if miscounts.falls_short_of_diffstat(text, last, outer):
            return True
        in_tree = to_bytes("".join(self.file.lines)) if self.file else b""
        files = in_tree, in_tree.replace(b"\r\n", b"\n"), analysis.old_blob(section) or b""
        return miscounts.misses_its_id(text, section, files)

    @lazy
    def numbering(self) -> Numbering:
        if not self.file or not self._section.path:
            return Numbering({}, [])
        return number_hunks(self._text, self._section, self.file)

    def fix(self, choice: Choice) -> Fix:
        if choice.repair.loss is Loss.COUNTS:
            return self._recounts[choice.safe]
        return Fix(_TITLES[choice.repair.loss], choice.repair.edits, choice.safe)

    def header_fix(self, hunk: Hunk) -> Fix | None:
        """Rewrite a header from what is left of it, or else from the file."""
        text = self._text
        read = headers.read_loosely(text, hunk) if hunk.fault is Fault.BROKEN_HEADER else None
        fits = bool(read and self.reader.fits(read))
        # git takes a line that it does not know for the end of the file's hunks.
        is_skipped = hunk != self._section.hunks[0] and not text.lines[hunk.line].startswith("@@ -")
        if (is_skipped or not fits) and self.numbering.edits:
            return self._numbers
        if not read:
            return None
        safe = not is_skipped and (fits or not self.file or self._guessed)
        return Fix("Rewrite the header", partial(headers.fix_header, text, read), safe)

    @lazy
    def _numbers(self) -> Fix:
        return Fix("Write the line numbers", lambda: self.numbering.edits)

    @lazy
    def _recounts(self) -> dict[bool, Fix]:
        """The hunks share a safe and an unsafe one, since each shifts those after it."""
        fixes = {}
        for safe in (True, False):
            lines = {
                line
                for line, choice in self.choices.items()
                if choice.repair.loss is Loss.COUNTS and (choice.safe or not safe)
            }
            edits = cache(partial(headers.recount, self._text, self._section, lines))
            fixes[safe] = Fix("Recount", edits, safe)
        return fixes
