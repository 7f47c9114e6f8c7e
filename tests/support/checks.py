"""Runs the rules, or the whole command line, and hands back what a user would see."""

import contextlib
import gc
import io
import json
import re
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.cli.main import main
from hunkwise.rules.engine import find_all
from hunkwise.rules.fixing import fix_all
from hunkwise.settings import Settings
from hunkwise.sources.check_context import CheckContext
from hunkwise.sources.resolve import resolve_evidence
from hunkwise.sources.watch import Watch
from hunkwise.syntax.document import Document
from hunkwise.text import Span, Text


def analyse(text, *, record=False, path=None, guess=None, **settings):
    document = Document(Text.of(text), named_record=record)
    context = CheckContext(Settings(**settings), Watch(), guess, guess_tree=bool(guess))
    return Analysis(document, resolve_evidence(document, path, context))


def findings(text, **options):
    return find_all(analyse(text, **options), Settings())


def problems(text, **options):
    return [found for found in findings(text, **options) if found.severity in ("error", "warning")]


def fixed(text, *, unsafe=False, **options):
    return str(fix_all(analyse(text, **options), Settings(), unsafe=unsafe)[0].text)


def unmarked(marked):
    """The text without its `«` and `»`, and the spans that they marked."""
    spans, lines = [], []
    for number, line in enumerate(marked.split("\n")):
        while match := re.search("«(.*?)»", line):
            spans.append(Span.on(number, match.start(), match.end() - 2))
            line = line[: match.start()] + match[1] + line[match.end() :]
        lines.append(line)
    return "\n".join(lines), spans


def expect(marked, *codes, **options):
    """The errors and warnings must be exactly these, on the marked spans. A warning ends in `?`."""
    text, spans = unmarked(marked)
    found = problems(text, **options)
    seen = [(f.code + "?" * (f.severity == "warning"), f.span) for f in found]
    assert seen == list(zip(codes, spans, strict=True)), [f.message for f in found]
    return found


class Result(NamedTuple):
    status: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()

    @property
    def json(self):
        return json.loads(self.data)

    @property
    def codes(self):
        """Of the errors and warnings."""
        return [item["code"] for item in self.json if item["severity"] in ("error", "warning")]


def cli(*arguments):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="") for _ in range(2))
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    gc.unfreeze()  # The command takes its process to be at an end.
    out.flush(), err.flush()
    return Result(status, out.buffer.getvalue(), err.buffer.getvalue().decode())


def check(*arguments):
    return cli("check", *arguments, "--format", "json")


def summary(*arguments):
    result = cli("summary", *arguments, "--format", "json")
    assert result.status == 0, result.err
    return result.json
