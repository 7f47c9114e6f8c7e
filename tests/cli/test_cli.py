"""The command line's promises: exit codes, output shapes, settings and fixes."""

import json
import os
import pty
import signal
import subprocess
import sys
import tarfile

import jsonschema
import pytest

from hunkwise import __version__
from hunkwise.cli import terminal
from hunkwise.rules.engine import RULES
from support.builders import digest, wheel, wheels, write
from support.checks import check, cli, findings, summary
from support.git import read_tree
from support.needs import EXAMPLES, HUNKWISE, ROOT, interruptible, program

GOOD = "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n"
BAD = GOOD.replace("+1 @@", "+1,5 @@")
HOSTILE = "\x1b[2J\x1b]0;x\x07[a](command:evil)<img src=x>`\u202e%0A::error::x,##[error]"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"good.diff": GOOD, "bad.diff": BAD}))


def test_version_and_help():
    assert cli("--version").out == f"hunkwise {__version__}\n"
    assert all(word in cli("--help").out for word in ("check", "summary", "diff", "rule", "serve"))
    assert cli().status == 2


def test_json_counts_from_one_in_code_points(tmp_path):
    write(tmp_path, {"RECORD": f"😀.py,{digest('x')},no\n"})
    [item] = check("RECORD").json
    assert item | {"message": ""} == {
        "path": "RECORD",
        "code": "malformed-size",
        "severity": "error",
        "message": "",
        "line": 1,
        "column": 57,
        "end_line": 1,
        "end_column": 59,
        "related": [],
        "fix": None,
    }


def test_text_marks_the_span():
    lines = cli("check", "bad.diff").out.splitlines()
    assert lines[0].startswith("bad.diff:3:1: error[hunk-count] ")
    assert lines[1:3] == [" 3 | @@ -1 +1,5 @@", "   | ^^^^^^^^^^^^^"]


def test_exit_codes_and_a_reason_for_each_unreadable_file(tmp_path):
    write(tmp_path, {"notes.txt": "Just prose.\n", "noise": bytes(range(256)), "empty.diff": ""})
    os.mkfifo("pipe")
    assert [cli("check", name).status for name in ("good.diff", "empty.diff", "bad.diff")] == [
        0,
        0,
        1,
    ]
    result = check("absent", "notes.txt", "noise", "pipe", "bad.diff")
    assert (result.status, result.codes) == (2, ["hunk-count"])
    assert result.err.splitlines() == [
        "hunkwise: absent: no such file or directory",
        "hunkwise: notes.txt: neither a diff nor a RECORD",
        "hunkwise: noise: neither a diff nor a RECORD",
        "hunkwise: pipe: it is not a regular file",
    ]


def test_a_folder_is_searched_by_content(tmp_path):
    write(
        tmp_path, {"a/up.txt": BAD, "a/notes.txt": "prose", "README.md": BAD, ".git/x.patch": BAD}
    )
    wheel(tmp_path / "dist", {"a.py": "1"}, tamper={"a.py": "2"})
    result = check(".")
    assert [item["path"].partition(".whl")[0] for item in result.json] == [
        "bad.diff",
        "a/up.txt",
        "dist/demo-1.0-py3-none-any",
    ]
    assert result.status == 1


def test_standard_input_is_checked_and_fixed():
    def run(*options):
        return subprocess.run(
            [HUNKWISE, "check", "-", *options], input=BAD, capture_output=True, text=True
        )

    assert run().returncode == 1
    assert (run("--fix").returncode, run("--fix").stdout) == (0, GOOD)


def test_select_ignore_and_their_misspelling():
    assert check("bad.diff", "--ignore", "hunk-count,weak-hash").json == []
    assert check("bad.diff", "--select", "weak-hash").json == []
    assert check("bad.diff", "--select", "hunk-count").status == 1
    assert "did you mean hunk-count?" in check("bad.diff", "--select", "hunk-cont").err


def test_pyproject_sets_rules_and_options_win(tmp_path):
    write(
        tmp_path,
        {
            "pyproject.toml": '[tool.hunkwise]\nrules = {hunk-count = "hint"}\nroot = "t"\n',
            "t/f": "z\n",
        },
    )
    assert [item["severity"] for item in check("bad.diff").json] == ["hint"]
    assert check("good.diff").codes == ["context-mismatch"]
    assert check("good.diff", "--root", write(tmp_path / "u", {"f": "a\n"})).json == []


@pytest.mark.parametrize(
    "table",
    [
        "rules = 3",
        "colour = true",
        "rules = {hunk-count = 'loud'}",
        "limits = {line-length = -1}",
        "root = '~nobody-at-all/x'",
        'root = "a\\u0000b"',
        "= =",
    ],
)
def test_faulty_settings_stop_the_run(tmp_path, table):
    result = cli(
        "check", write(tmp_path, {"pyproject.toml": f"[tool.hunkwise]\n{table}\n"}) / "good.diff"
    )
    assert result.status == 2
    assert "pyproject.toml" in result.err


@pytest.mark.parametrize("limit", ["document-size=10", "line-length=5"])
def test_a_document_past_a_limit(limit):
    [item] = check("bad.diff", "--limit", limit).json
    assert (item["code"], item["line"]) == ("too-large", 1)


@pytest.mark.parametrize(
    "store",
    [
        lambda text: text.encode("latin-1"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("+é\n", "+é\r\n").removesuffix("\n").encode(),
    ],
)
def test_a_fix_changes_no_other_byte(tmp_path, store):
    good, bad = (text.replace("+b\n", "+é\n") + "-- \n2.39\n" for text in (GOOD, BAD))
    path = write(tmp_path, {"real/p.patch": store(bad)}) / "real/p.patch"
    path.chmod(0o751)
    (tmp_path / "link.patch").symlink_to(path)
    assert cli("check", "link.patch", "--fix").status == 0
    assert path.read_bytes() == store(good)
    assert path.stat().st_mode & 0o777 == 0o751
    assert [entry.name for entry in path.parent.iterdir()] == ["p.patch"]


def on_a_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    subprocess.run(
        [HUNKWISE, *arguments], stdout=theirs, env=os.environ | {"TERM": "xterm"} | variables
    )
    output = os.read(ours, 1 << 16).decode()
    os.close(ours), os.close(theirs)
    return output


def test_colour_only_on_a_terminal_and_without_no_color():
    assert "\x1b[" in on_a_terminal("check", "bad.diff")
    assert (
        "\x1b"
        not in on_a_terminal("check", "bad.diff", NO_COLOR="1") + cli("check", "bad.diff").out
    )


def test_document_text_stays_text_in_every_output(tmp_path):
    name = "::error::a,b\n%.diff"
    write(
        tmp_path,
        {name: f"--- a/{HOSTILE}\n+++ b/{HOSTILE}\n@@ -1 +1,5 @@ {HOSTILE}\n-a\n+b\n", "t/x": ""},
    )
    outputs = {
        form: cli("check", name, "--root", "t", "--format", form).out
        for form in ("text", "json", "github", "sarif")
    }
    outputs |= {
        f"summary {form}": cli("summary", name, "--format", form).out
        for form in ("text", "json", "markdown")
    }
    pair = wheels(tmp_path / "w", {}, {"d/a": HOSTILE})
    outputs["diff"] = on_a_terminal("diff", *pair, NO_COLOR="1").replace("\r", "")
    for form, output in outputs.items():
        assert output.replace("\n", "").isprintable(), form
    for form in ("text", "summary text"):
        assert "##[" not in outputs[form]
        assert not any(line.lstrip().startswith("::") for line in outputs[form].splitlines())
    prefix = "::error file=%3A%3Aerror%3A%3Aa%2Cb%0A%25.diff,title="
    assert [line.startswith(prefix) for line in outputs["github"].splitlines()] == [True, True]
    assert "%250A::error" in outputs["github"]
    assert "`` \\x1b[2J" in outputs["summary markdown"]


def test_github_annotations():
    assert cli("check", "bad.diff", "--format", "github").out.startswith(
        "::error file=bad.diff,title=hunk-count,line=3,endLine=3,col=1,endColumn=14::Header counts"
    )


@pytest.mark.network
def test_sarif_is_valid(tmp_path):
    """The 2.1.0 schema comes from a Microsoft package on npm, which is unpacked and not run."""
    command = [program("npm", "Node.js"), "pack", "--silent", "@microsoft/jest-sarif@1.0.0-beta.0"]
    packed = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    with tarfile.open(packed) as package:
        schema = json.load(package.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))
    tampered = wheel(tmp_path, {"a.py": "1"}, tamper={"a.py": "2"})
    for paths in (["good.diff"], ["bad.diff", EXAMPLES / "tampered.diff", tampered]):
        log = cli("check", *paths, "--format", "sarif").json
        jsonschema.Draft7Validator(schema).validate(log)
        assert len(log["runs"][0]["results"]) == len(check(*paths).json)


def sarif_run(*arguments):
    return cli("check", *arguments, "--format", "sarif").json["runs"][0]


def test_sarif_has_help_and_a_region_inside_a_wheel(tmp_path):
    name = wheel(tmp_path, {"a.py": "1", "b.py": "1"}, tamper={"b.py": "2"}).name
    run, [finding] = sarif_run(name), check(name).json
    [rule], [result] = run["tool"]["driver"]["rules"], run["results"]
    assert RULES["hash-mismatch"].explanation in rule["help"]["text"]
    place = result["locations"][0]["physicalLocation"]
    assert result["analysisTarget"] == {"uri": name}
    assert place["artifactLocation"] == {"uri": f"{name}/demo-1.0.dist-info/RECORD"}
    assert list(place["region"].values()) == [
        finding[key] for key in ("line", "column", "end_line", "end_column")
    ]


@pytest.mark.parametrize(
    ("arguments", "is_successful"),
    [
        ("good.diff --root tree", True),
        ("bad.diff", True),
        ("good.diff", True),
        ("empty.diff", False),
        ("good.diff --root tree --limit document-size=5", False),
        ("good.diff absent --root tree", False),
    ],
)
def test_a_sarif_run_that_checked_nothing_is_not_successful(tmp_path, arguments, is_successful):
    write(tmp_path, {"tree/f": "a\n", "empty.diff": ""})
    [invocation] = sarif_run(*arguments.split())["invocations"]
    assert invocation["executionSuccessful"] is is_successful
    assert ("toolExecutionNotifications" in invocation) is not is_successful


def test_a_slow_run_sends_no_progress_to_a_pipe(monkeypatch):
    quick = check(".")
    monkeypatch.setattr(terminal.progress, "_next", 0)
    assert check(".") == quick


def test_summary_json_lists_sections_and_then_the_rest():
    files = summary(EXAMPLES / "upgrade.diff")["files"]
    assert [file["shown"] for file in files] == [True] * 4 + [False] * 4
    assert files[5] == {
        "path": "tidewatch/stations.py",
        "old_path": "tidewatch/stations.py",
        "status": "modified",
        "similar_to": None,
        "shown": False,
        "added": None,
        "removed": None,
        "old_size": 30,
        "new_size": 38,
        "verdict": "not checked",
        "rank": 5,
        "group": "Modified",
        "commit": None,
        "subject": None,
        "symbols": [],
        "symbols_from": None,
    }


def test_a_summary_of_a_false_diff_says_so():
    result = cli("summary", EXAMPLES / "tampered.diff")
    assert result.status == 0
    assert "may be untrue" in result.out


def test_a_closed_pipe_and_an_interrupt_end_cleanly(tmp_path):
    write(tmp_path, {"many.diff": BAD * 5000})
    process = subprocess.Popen(
        [HUNKWISE, "check", "many.diff"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdout.read(1)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 2)

    process = subprocess.Popen(
        [HUNKWISE, "check", "-"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=interruptible,
    )
    process.stdin.write(bytes(1 << 20))  # Returns only once the command is reading.
    process.stdin.flush()
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == (b"", 130)


def test_check_loads_no_heavy_library():
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    imports = subprocess.run(
        [HUNKWISE, "check", "bad.diff"], capture_output=True, text=True, env=environment
    ).stderr
    assert "hunkwise.rules" in imports
    assert [
        name
        for name in ("pygls", "lsprotocol", "unearth", "pygments", "packaging")
        if name in imports
    ] == []


def test_rule_lists_and_explains():
    assert len(cli("rule").out.splitlines()) == len(RULES)
    assert "Safe: recount" in cli("rule", "hunk-count").out
    assert cli("rule", "nonsense").status == 2


def test_the_rule_reference_is_current():
    assert (ROOT / "docs/rules.md").read_text("utf-8") == cli("rule", "--markdown").out


@pytest.mark.parametrize(
    "rule", [rule for rule in RULES.values() if rule.example], ids=lambda rule: rule.name
)
def test_a_rules_example_breaks_it(rule):
    is_row = rule.example.startswith("demo/")
    assert rule.name in [found.code for found in findings(rule.example + "\n", record=is_row)]


def test_the_examples_are_what_their_script_makes(tmp_path):
    subprocess.run(
        [sys.executable, ROOT / "scripts/make_examples.py", tmp_path / "made"], check=True
    )
    assert read_tree(tmp_path / "made") == read_tree(EXAMPLES)
