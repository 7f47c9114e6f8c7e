"""Hover, outline, navigation and the rest, through the installed server over stdio."""

import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from support.builders import distribution, numbered, package_diff, row, wheel, write
from support.checks import check
from support.client import CAPABILITIES, Client, Refused, between, position
from support.needs import EXAMPLES
from support.samples import SAMPLES, sample

UPGRADE = (EXAMPLES / "upgrade.diff").read_text("utf-8")
PATCH = "--- a/f.py\n+++ b/f.py\n@@ -4,3 +4,3 @@ def f():\n line 4\n-line 5\n+line five\n line 6\n"
EVERYTHING = between((0, 0), (10_000, 0))


def line_of(start, text=UPGRADE):
    return next(number for number, line in enumerate(text.split("\n")) if line.startswith(start))


def start_of(location):
    return tuple(location["range"]["start"][key] for key in ("line", "character"))


def names(symbols):
    return {symbol["name"]: names(symbol.get("children", [])) for symbol in symbols}


def apply(text, edits):
    """For ASCII text with LF line ends."""
    starts = [0, *(at + 1 for at, char in enumerate(text) if char == "\n")]
    for edit in reversed(edits):
        start, end = (
            starts[p["line"]] + p["character"]
            for p in (edit["range"]["start"], edit["range"]["end"])
        )
        text = text[:start] + edit["newText"] + text[end:]
    return text


@pytest.fixture
def alone(server, tmp_path):
    return server.open(tmp_path / "upgrade.diff", UPGRADE)


@pytest.fixture
def proven(server, tmp_path):
    shutil.copytree(EXAMPLES / "wheels", tmp_path / "dist")
    return server.open(tmp_path / "upgrade.diff", UPGRADE)


def test_nothing_unchecked_is_called_verified(server, alone):
    for start in (
        "+tidewatch/stations.py",
        "+tidewatch/units.py",
        "+TIMEOUT",
        "{tidewatch-1.4.0.dist-info → tidewatch-1.5.0.dist-info}/RECORD",
    ):
        assert "verified" not in server.hover(alone, line_of(start))


def test_hover_gives_the_verdict_of_the_wheels(server, proven):
    line = line_of("+TIMEOUT")
    assert "**verified** against both wheels" in server.hover(proven, line)
    server.edit(proven, (line, 11), (line, 12), "9")
    assert "**contradicted** by both wheels" in server.hover(proven, line)


def test_document_text_stays_text_in_a_hover(server):
    name = "a`[x](command:evil)<b>\x1b.py"
    uri = server.open(
        "untitled:1", package_diff({}, ["+" + row(name, "x"), "+" + row("[l](u)<i>.pth", "")])
    )
    assert "`` a`[x](command:evil)<b>\\x1b.py ``" in server.hover(uri, 5)
    assert "\\[l\\](u)\\<i\\>.pth" in server.hover(uri, 0)


def test_a_client_without_markdown_gets_plain_text(launch):
    server = launch().start(
        capabilities={"textDocument": {"hover": {"contentFormat": ["plaintext"]}}}
    )
    assert server.hover(server.open("untitled:1", PATCH), 5) == "Added: new line 5 of f.py"


def test_the_outline(server, alone):
    found = names(server.ask("documentSymbol", alone))
    assert list(found)[:2] == ["client.py (tidewatch)", "retry.py (tidewatch)"]
    record = found["RECORD (tidewatch-1.5.0.dist-info)"]
    assert list(record["Added"]) == ["retry.py (tidewatch)", "tidewatch_init.pth"]
    assert list(record["Moved"]) == ["units.py (tidewatch)"]
    assert names(server.ask("documentSymbol", server.open("untitled:1", PATCH))) == {
        "f.py": {"def f():": {}}
    }


def test_damaged_text_keeps_its_outline(server):
    damaged = UPGRADE.replace("@@ -3,15 +3,16 @@", "@@ -3,15 +").replace("+import time", "import")
    assert len(server.ask("documentSymbol", server.open("untitled:1", damaged))) == 4


def test_a_record_is_a_folder_tree_whose_rows_lead_to_files(server, tmp_path):
    write(tmp_path, distribution({"demo/sub/a.py": "a", "demo/b.py": "b"}))
    uri = server.open(tmp_path / "demo-1.0.dist-info/RECORD", language="record")
    assert names(server.ask("documentSymbol", uri))["demo"] == {"sub": {"a.py": {}}, "b.py": {}}
    assert server.at("definition", uri, 1)[0]["uri"] == (tmp_path / "demo/b.py").as_uri()
    assert server.ask("documentLink", uri)[0]["target"] == (tmp_path / "demo/sub/a.py").as_uri()
    assert "**verified** against the file on disk" in server.hover(uri, 0)


def test_workspace_symbols_find_files_shown_or_not(server, alone):
    found = server.request("workspace/symbol", {"query": "stations"})
    assert [(item["name"], start_of(item["location"])[0]) for item in found] == [
        ("tidewatch/stations.py", line_of("+tidewatch/stations.py"))
    ]


def test_a_row_leads_to_its_hunks_and_references_link_all_three(server, alone):
    header, old, new = map(
        line_of, ("tidewatch/client.py", "-tidewatch/client.py", "+tidewatch/client.py")
    )
    assert start_of(server.at("definition", alone, new)[0]) == (header, 0)
    for line in (header, old, new):
        found = server.at("references", alone, line, context={"includeDeclaration": True})
        assert [start_of(location)[0] for location in found] == [header, old, new]
        found = server.at("references", alone, line, context={"includeDeclaration": False})
        assert [start_of(location)[0] for location in found] == [old, new]


@pytest.mark.parametrize(
    ("content", "line", "expected"),
    [
        (numbered(9), 4, (4, 3)),
        ("x\n" * 20 + numbered(9), 6, (25, 3)),
        ("x\n" * 20 + numbered(9).replace("line 5", "line five"), 5, (24, 3)),
        ("x\n" * 20 + "changed\nline five\nchanged too\n", 5, (21, 3)),
    ],
)
def test_a_hunk_line_leads_to_its_line_and_column_by_content(
    server, tmp_path, content, line, expected
):
    write(tmp_path, {"f.py": content})
    [found] = server.at("definition", server.open(tmp_path / "p.diff", PATCH), line, 4)
    assert (found["uri"], start_of(found)) == ((tmp_path / "f.py").as_uri(), expected)


def test_motions_take_a_count_and_stop_at_the_ends(server, alone):
    def step(name, line, **more):
        found = server.command(name, uri=alone, position=position(line), **more)
        return found and start_of(found)[0]

    assert step("nextHunk", 0, count=2) == line_of("@@ -0,0")
    assert step("nextFile", 2) == line_of("tidewatch/retry.py")
    assert step("previousFile", 10) == 2
    assert step("previousHunk", 60, count=99) == 4
    assert step("previousHunk", 4) is None


def test_definition_opens_wheel_members_and_generated_diffs(server, proven):
    for start, version, text in (
        ("+TIMEOUT", "1.5.0", "TIMEOUT = 30"),
        ("-TIMEOUT", "1.4.0", "TIMEOUT = 10"),
    ):
        [found] = server.at("definition", proven, line_of(start), 3)
        line, column = start_of(found)
        assert version in found["uri"]
        assert (server.content(found["uri"]).split("\n")[line], column) == (text, 2)
    [found] = server.at("definition", proven, line_of("+tidewatch/stations.py"))
    text = server.content(found["uri"])
    assert '+STATIONS = ["dover", "leith", "oban"]' in text
    assert "**verified**" in server.hover(server.open(found["uri"], text), 2)
    assert "+import tidewatch" in server.content(server.command("completeDiff", uri=proven)["uri"])


def test_other_clients_get_read_only_files_in_the_cache(launch, tmp_path, own_folders):
    server = launch().start(
        tmp_path, capabilities={}, initializationOptions={"wheels": str(EXAMPLES / "wheels")}
    )
    [found] = server.at(
        "definition", server.open(tmp_path / "up.diff", UPGRADE), line_of("+TIMEOUT")
    )
    path = Path(unquote(urlsplit(found["uri"]).path))
    assert path.is_relative_to(own_folders / "cache")
    assert path.stat().st_mode & 0o222 == 0
    assert "TIMEOUT = 30" in path.read_text()


def test_a_view_cannot_be_forged(server):
    assert "gone" in server.content("hunkwise://000000000000/etc/passwd")


def test_compare_wheels_and_open_a_record(server, tmp_path):
    old, new = (
        wheel(tmp_path, {"a": "1\n"}),
        wheel(tmp_path, {"a": "2\n"}, "1.1", tamper={"a": "3\n"}),
    )
    assert "-1\n+3\n" in server.content(
        server.command("compareWheels", old=old.name, new=new.as_uri())["uri"]
    )
    uri = server.command("openRecord", wheel=str(new))["uri"]
    assert [item["code"] for item in server.diagnostics(server.open(uri, server.content(uri)))] == [
        "hash-mismatch"
    ]
    with pytest.raises(Refused, match="no such file"):
        server.command("openRecord", wheel="absent.whl")


def test_fixes_and_fix_all_which_leaves_unsafe_ones_out(server):
    text = UPGRADE.replace("+1,12 @@", "+1,13 @@").replace(",568\n", ",599\n")
    uri = server.open("untitled:1", text)
    recount = server.actions(uri, line_of("@@ -0,0"), ["quickfix"])["Recount"]
    [unsafe] = server.actions(uri, line_of("+tidewatch/client.py"), ["quickfix"]).values()
    [fix_all] = server.actions(uri, 0, ["source.fixAll"]).values()
    assert recount["edit"] == fix_all["edit"]
    assert "unsafe" in unsafe["title"]
    assert (
        apply(apply(text, fix_all["edit"]["changes"][uri]), unsafe["edit"]["changes"][uri])
        == UPGRADE
    )


@pytest.mark.parametrize(
    "header",
    ["tidewatch/client.py", "{tidewatch-1.4.0.dist-info → tidewatch-1.5.0.dist-info}/RECORD"],
)
def test_removing_a_file_from_a_package_diff(server, alone, header):
    edits = server.actions(alone, line_of(header))["Remove this file from the diff"]["edit"][
        "changes"
    ][alone]
    blocks = UPGRADE.removesuffix("\n").split("\n\n")
    del blocks[blocks.index(header) : blocks.index(header) + 2]
    assert apply(UPGRADE, edits) == "\n\n".join(blocks) + "\n"


def test_a_hunk_is_applied_and_reverted_minding_unsaved_text(launch, tmp_path):
    server = launch().start(
        tmp_path, CAPABILITIES | {"experimental": {"hunkwise": {"unsavedText": True}}}
    )
    target = (write(tmp_path, {"f.py": numbered(9)}) / "f.py").as_uri()
    uri = server.open(tmp_path / "p.diff", PATCH)
    changed = apply(
        numbered(9), server.actions(uri, 4)["Apply this hunk to f.py"]["edit"]["changes"][target]
    )
    assert changed == numbered(9).replace("line 5", "line five")
    server.answers["hunkwise/unsavedText"] = "typed\n" + changed
    edits = server.actions(uri, 4)["Revert this hunk in f.py"]["edit"]["changes"][target]
    assert apply("typed\n" + changed, edits) == "typed\n" + numbered(9)
    assert (tmp_path / "f.py").read_text() == numbered(9)


def test_hints_are_for_the_range_asked(server, alone):
    first = line_of("+tidewatch/client.py")
    found = server.ask("inlayHint", alone, range=between((first, 0), (first + 3, 0)))
    assert [hint["label"] for hint in found] == [
        "+64 B",
        "new, 259 B",
        "+8 B",
        "moved from tidewatch/util.py",
    ]


def test_lenses_state_what_was_verified_and_run_their_commands(server, proven):
    lenses = [lens["command"] for lens in server.ask("codeLens", proven) if start_of(lens)[0] == 2]
    assert [lens["title"] for lens in lenses] == [
        "✓ verified against the wheels · modified · +4 −3, +64 B",
        "Side by side",
        "Mark viewed",
    ]
    assert server.request("workspace/executeCommand", lenses[2]) == {
        "path": "tidewatch/client.py",
        "viewed": True,
    }


def test_folds_and_selections(server):
    uri = server.open("untitled:1", PATCH)
    assert server.ask("foldingRange", uri) == [
        {"startLine": 0, "endLine": 6},
        {"startLine": 2, "endLine": 6},
    ]
    [found], starts = server.ask("selectionRange", uri, positions=[position(5, 3)]), []
    while found:
        starts.append(start_of(found))
        found = found.get("parent")
    assert starts == [(5, 1), (5, 0), (4, 0), (2, 0), (0, 0), (0, 0)]


def tokens(server, text, lines=EVERYTHING):
    data = server.ask("semanticTokens/range", server.open("untitled:1", text), range=lines)["data"]
    kinds, line, column = server.offers["semanticTokensProvider"]["legend"]["tokenTypes"], 0, 0
    for down, right, length, kind, changed in zip(*[iter(data)] * 5, strict=True):
        line, column = line + down, right if down else column + right
        yield text.split("\n")[line][column : column + length], kinds[kind], bool(changed)


def test_tokens_colour_code_dim_digests_and_mark_changed_words(server):
    found = set(tokens(server, UPGRADE))
    assert {
        ("def", "keyword", False),
        ("fetch_table", "function", False),
        ("30", "number", True),
    } <= found
    assert ("TIMEOUT", "variable", True) not in found
    assert sum(kind == "digest" for _, kind, _ in found) > 5
    assert {text for text, *_ in tokens(server, UPGRADE, between((5, 0), (5, 5)))} == {
        "import",
        "json",
    }


def test_a_hunk_that_starts_inside_a_docstring(server):
    text = '--- a/f.py\n+++ b/f.py\n@@ -9,2 +9,3 @@\n     if not this\n     """\n+    return 1\n'
    assert {("return", "keyword", False), ("    if not this", "string", False)} <= set(
        tokens(server, text)
    )


@pytest.mark.parametrize("name", SAMPLES)
def test_the_editor_and_the_command_line_agree_on_the_samples(server, name):
    uri = server.open(sample(name))
    assert [(d["code"], d["message"]) for d in server.diagnostics(uri)] == [
        (f["code"], f["message"]) for f in check(sample(name)).json
    ]
    assert len(server.ask("documentSymbol", uri)) == SAMPLES[name][0]


def test_an_added_line_leads_to_the_line_that_it_replaces(server, tmp_path):
    write(tmp_path, {"f.py": numbered(9)})
    [found] = server.at("definition", server.open(tmp_path / "p.diff", PATCH), 5, 4)
    assert start_of(found) == (4, 3)


def test_definition_counts_lines_in_unsaved_text(tmp_path):
    write(tmp_path, {"f.py": numbered(9)})
    client = Client()
    client.start(tmp_path, {"experimental": {"hunkwise": {"unsavedText": True}}})
    client.answers["hunkwise/unsavedText"] = "typed\n" * 7 + numbered(9)
    [found] = client.at("definition", client.open(tmp_path / "p.diff", PATCH), 4, 4)
    client.stop()
    assert start_of(found) == (11, 3)


def test_a_wheel_under_an_unknown_home_folder_is_refused(server):
    with pytest.raises(Refused, match="no such file"):
        server.command("compareWheels", old="~nobody-here/a.whl", new="~nobody-here/b.whl")
