"""Any text, through the rules, the fixes and the editor's features."""

from hunkwise.changes.analysis import Analysis
from hunkwise.ide import (
    code_actions,
    code_lens,
    document_symbols,
    hover,
    inlay_hints,
    selection_ranges,
    semantic_tokens,
)
from hunkwise.ide.review.review import Review
from hunkwise.rules.engine import find_all
from hunkwise.rules.fixing import fix_all
from hunkwise.settings import Settings
from hunkwise.sources.review_store import State
from hunkwise.syntax.document import Document
from hunkwise.text import Edit, Position, Span, decode

SEEDS = [b"diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"]


def exercise(data: bytes) -> None:
    text, encoding = decode(data)
    assert encoding.codec != "utf-8" or encoding.encode(text) == data
    document = Document(text)
    analysis, line = Analysis(document), sum(data) % len(text)
    for finding in find_all(analysis, Settings()):
        assert finding.span.start <= finding.span.end
        assert finding.span.end_column <= len(text.lines[finding.span.end_line])
        assert finding.message.isprintable()

    fixed, _ = fix_all(analysis, Settings(), unsafe=True)
    assert fix_all(fixed, Settings(), unsafe=True)[1] == 0, "fixes must converge"

    edited = document.edited(Edit(text.whole_lines(line, line + 1), text.lines[0] + "\n"))
    assert edited.reads_like(Document(edited.text)), "an edit must equal a fresh parse"

    review = Review(analysis, State())
    document_symbols.outline(analysis)
    hover.hover(analysis, Position(line, 0))
    selection_ranges.selections(document, Span.at(line).start)
    inlay_hints.hints(review.analysis, review.notes, 0, line)
    list(code_lens.lenses(review))
    list(semantic_tokens.tokens(analysis, line, line + 5))
    for action in code_actions.rewrites(document, line):
        text.edited(action.edits)
