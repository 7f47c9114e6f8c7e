"""Seeded property tests on damaged text, and files as people save them."""

import gc
import os
import re
import shutil
import weakref
from pathlib import Path
from random import Random

import pytest

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.memo import Memo
from hunkwise.ide.code_actions import rewrites
from hunkwise.ide.hover import hover
from hunkwise.lsp.commands import COMMANDS
from hunkwise.rules.engine import find_all
from hunkwise.settings import Settings
from hunkwise.sources.folder import Folder
from hunkwise.syntax.document import Document
from hunkwise.text import Edit, Position, Span, Text, decode, from_bytes
from support.builders import distribution, write
from support.checks import analyse, check, findings, summary
from support.client import CAPABILITIES, Refused, between, position
from support.mutation import SEEDS, random_document, random_edit
from support.needs import EXAMPLES

ROUNDS = int(os.environ.get("HUNKWISE_TEST_SEEDS", "25"))
LINE_END = re.compile(r"\r\n|\r|\n")
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}
WHOLE = ["documentSymbol", "foldingRange", "codeLens", "documentLink", "semanticTokens/full"]


def edited_at_random(random, document, text):
    start, end, replacement = random_edit(random, text)
    places = [(text.count("\n", 0, at), at - text.rfind("\n", 0, at) - 1) for at in (start, end)]
    edit = Edit(Span(*places[0], *places[1]), replacement)
    return document.edited(edit), text[:start] + replacement + text[end:]


def test_any_text_parses_and_an_edit_equals_a_fresh_parse():
    for seed in range(ROUNDS * 20):
        random = Random(seed)
        text = random_document(random)
        document = Document.of(text)
        for _ in range(8):
            document, text = edited_at_random(random, document, text)
            fresh = Document.of(text)
            assert (document.text.lines, document.text.marks) == (
                fresh.text.lines,
                fresh.text.marks,
            )
            assert document.reads_like(fresh), seed
        for span in (found.span for found in findings(text)):
            assert span.start <= span.end, seed
            assert span.end_column <= len(document.text.lines[span.end_line]), seed


@pytest.mark.parametrize("name", ["upgrade.diff", "tampered.diff", "bump/uv.lock.diff"])
def test_what_is_kept_across_edits_changes_no_finding(name):
    def seen(analysis):
        found = find_all(analysis, Settings())
        return [finding._replace(fix=None) for finding in found], analysis.tally

    for seed in range(ROUNDS):
        random, memo = Random(seed), Memo()
        text = SEEDS[1] + (EXAMPLES / name).read_text("utf-8")
        document = Document.of(text)
        for _ in range(8):
            assert seen(Analysis(document, memo=memo)) == seen(Analysis(Document.of(text))), seed
            document, text = edited_at_random(random, document, text)


def width(text, encoding):
    codec, unit = CODECS[encoding]
    return len(text.encode(codec)) // unit


def client_position(text, at, encoding):
    lines = LINE_END.split(text[:at])
    return len(lines) - 1, width(lines[-1], encoding)


def ranges_in(value):
    if isinstance(value, dict) and "start" in value and "end" in value:
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from ranges_in(item)


def ask_everything(server, uri, line, character):
    here = between((line, character), (line + 30, 0))
    results = {feature: server.ask(feature, uri) for feature in WHOLE}
    results["diagnostic"] = server.ask("diagnostic", uri)
    results["hover"] = server.at("hover", uri, line, character)
    results["references"] = server.at("references", uri, line, context={"includeDeclaration": True})
    results["selections"] = server.ask("selectionRange", uri, positions=[position(line, character)])
    results["hints"] = server.ask("inlayHint", uri, range=here)
    results["actions"] = server.ask("codeAction", uri, range=here, context={"diagnostics": []})
    server.at("definition", uri, line, character)
    return results


@pytest.mark.parametrize("encoding", CODECS)
def test_every_request_is_answered_in_range_and_as_after_a_fresh_open(launch, tmp_path, encoding):
    capabilities = {
        "general": {"positionEncodings": [encoding]},
        "textDocument": {
            **CAPABILITIES["textDocument"],
            "diagnostic": {},
        },
        "workspace": {"textDocumentContent": {}, "diagnostics": {"refreshSupport": True}},
    }
    shutil.copytree(EXAMPLES / "wheels", tmp_path / "dist")
    server = launch().start(write(tmp_path, {"f.py": "a\nb\nd\n", "f": "a\nc\n"}), capabilities)
    reading = [
        name for name in COMMANDS if not re.search("Wheels|Record|mark|set|Taken|Made|Edit", name)
    ]
    for seed in range(ROUNDS * 3):
        random = Random(f"{encoding} {seed}")
        text = random_document(random)
        uri = server.open(tmp_path / "a.diff", text)
        for _ in range(4):
            start, end, replacement = random_edit(random, text)
            if not any(text[at - 1 : at + 1] == "\r\n" for at in (start, end)):
                server.edit(
                    uri, *(client_position(text, at, encoding) for at in (start, end)), replacement
                )
                text = text[:start] + replacement + text[end:]
        widths = [width(line, encoding) for line in LINE_END.split(text)]
        at = random.randrange(len(widths) + 1), random.randrange(90)
        results = ask_everything(server, uri, *at)
        for found in ranges_in(results):
            start, end = ((p["line"], p["character"]) for p in (found["start"], found["end"]))
            assert start <= end, seed
            assert all(column <= widths[line] for line, column in (start, end)), seed
        for name in reading:
            try:
                server.command(name.removeprefix("hunkwise."), uri=uri, position=position(*at))
            except Refused as refusal:
                assert refusal.code == -32803, (seed, name)
        server.open(tmp_path / "a.diff", text)
        assert ask_everything(server, uri, *at) == results, seed


def resident_kilobytes(server):
    status = Path(f"/proc/{server.process.pid}/status")
    if not status.exists():
        pytest.skip("needs /proc")
    return int(re.search(r"VmRSS:\s*(\d+)", status.read_text())[1])


def test_memory_stays_flat_over_edits_and_over_opening_and_closing(server):
    text = (EXAMPLES / "upgrade.diff").read_text("utf-8")

    def work(edits):
        uri = server.open("untitled:edited", text)
        for number in range(edits):
            server.edit(uri, (6, 1), (6, 2), "ab"[number % 2])
            if number % 20 == 0:
                other = server.open(f"untitled:{number}", text)
                assert server.hover(other, 0)
                server.close(other)
        server.diagnostics(uri)
        return resident_kilobytes(server)

    warm = work(3000)
    assert work(10_000) - warm < 8000


@pytest.mark.parametrize("wheels", [None, EXAMPLES / "wheels"])
def test_what_was_worked_out_is_freed_without_a_collection(wheels):
    """A collection visits every line of every version, which stops typing in a large diff."""
    gc.disable()
    try:
        analysis = analyse((EXAMPLES / "tampered.diff").read_text("utf-8"), wheels=wheels)
        assert find_all(analysis, Settings()) and hover(analysis, Position(2, 0))
        parts = [*map(weakref.ref, (analysis.document, analysis.account, *analysis.changesets))]
        del analysis
        assert not any(part() for part in parts)
    finally:
        gc.enable()


@pytest.mark.parametrize("end", [b"", b"\n", b"\n\n", b"\r\n", b"\nx"])
def test_a_file_that_is_decoded_in_pieces_reads_as_it_does_whole(end):
    random, lines = Random(1), [b"\n", b"\r\n", b"+\xff\n", "-é😀\n".encode(), b" a" * 50]
    bodies = [b"x" * size for size in (0, 16_383, 16_384, 16_385)]
    for body in (*bodies, b"".join(random.choices(lines, k=20_000))):
        text, whole = decode(body + end)[0], Text.of(from_bytes(body + end))
        assert (text.lines, text.marks) == (whole.lines, whole.marks)


WAYS_OF_SAVING = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "some crlf": lambda text: text.replace("\n", "\r\n", 24).encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda text: b"\xfe\xff" + text.encode("utf-16-be"),
    "stripped": lambda text: re.sub(r"(?m) +$", "", text).encode(),
    "blank lines": lambda text: f"\n\n{text}\n\n\n".encode(),
    "spaces at the end": lambda text: f"{text}   \n".encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "prose": lambda text: f"Hello,\n\nPlease review this:\n\n{text}\nThanks\n".encode(),
    "fence": lambda text: f"Look:\n\n```diff\n{text}```\n\n- one\n- two\n".encode(),
    "ascii arrow": lambda text: text.replace("→", "->").encode(),
    "no title": lambda text: text.split("\n", 2)[2].encode(),
}


@pytest.mark.parametrize("way", WAYS_OF_SAVING)
@pytest.mark.parametrize("name", ["upgrade.diff", "tampered.diff"])
def test_a_file_as_people_save_it_gives_the_same_result(tmp_path, name, way):
    path = (
        write(tmp_path, {"saved.txt": WAYS_OF_SAVING[way]((EXAMPLES / name).read_text("utf-8"))})
        / "saved.txt"
    )
    assert summary(path) == summary(EXAMPLES / name)
    for evidence in [(), ("--wheels", EXAMPLES / "wheels")][: 1 if way == "no title" else 2]:
        assert check(path, *evidence).codes == check(EXAMPLES / name, *evidence).codes


def test_a_file_that_vanishes_between_looking_and_hashing(tmp_path, monkeypatch):
    write(tmp_path, distribution({"demo/a.py": "1"}))
    size = Folder.size

    def size_then_vanish(self, path):
        found = size(self, path)
        if path == "demo/a.py":
            (tmp_path / path).unlink(missing_ok=True)
        return found

    monkeypatch.setattr(Folder, "size", size_then_vanish)
    [found] = check(tmp_path / "demo-1.0.dist-info").json
    assert (found["code"], "vanished" in found["message"]) == ("not-checked", True)


def test_a_new_file_with_one_broken_hunk_is_not_offered_for_reversing():
    """Found by the fuzzer."""
    document = Document.of("--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+a\n@@ broken\n+b\n")
    titles = [action.title for action in rewrites(document, 3)]
    assert titles == ["Remove this hunk", "Remove this file from the diff"]
