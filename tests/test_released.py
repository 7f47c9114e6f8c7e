"""What release 0.1.0 gave to programs. Add to these lists, and never take from them.

A review store of that release is opened in lsp/test_review.py.
"""

import shutil

import pytest

import hunkwise
from hunkwise.rules.engine import RULES
from support.builders import write
from support.checks import check, cli, summary
from support.needs import EXAMPLES

OLD, NEW = (f"wheels/tidewatch-{version}-py3-none-any.whl" for version in ("1.4.0", "1.5.0"))
RULE_NAMES = {
    "error": """malformed-hash malformed-size malformed-row duplicate-path weak-hash unsafe-path
        hunk-count malformed-hunk-header size-mismatch hash-mismatch missing-file damaged-member
        unrecorded-file context-mismatch missing-target version-mismatch too-large""",
    "warning": """backslash-path hunk-order missing-prefix empty-hunk ignored-lines
        missing-final-newline unrecorded-change""",
    "info": """hunk-offset already-applied change-not-shown dependency-added dependency-removed
        dependency-changed python-requirement-changed license-changed entry-point-changed
        startup-hook native-code top-level-added script-added invisible-character
        unsupported-format not-checked""",
}
SERVER_COMMANDS = """nextHunk previousHunk nextFile previousFile nextUnviewed changedFiles
    sideBySide markViewed setNote notes exportReview fetchWheels completeDiff compareWheels
    openRecord"""
SPAN = {"line", "column", "end_line", "end_column"}
SETTINGS = """[tool.hunkwise]
rules = { hunk-offset = "warning" }
select = ["context-mismatch"]
ignore = ["hunk-count"]
root = "tree"
wheels = "wheels"
limits = { document-size = 9999, line-length = 999, archive-members = 99, expanded-size = 9999 }
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "project"))
    patch = "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n"
    return write(tmp_path / "project", {"fix.patch": patch, "tree/f": "a\n"})


@pytest.mark.parametrize(
    "command",
    [
        "--version",
        "check fix.patch --root tree --fix --unsafe-fixes --limit line-length=99",
        "check upgrade.diff --wheels wheels --fetch --select hunk-count --ignore hunk-order",
        *(f"check wheels --format {form}" for form in ("text", "json", "github", "sarif")),
        *(f"summary upgrade.diff --all --format {form}" for form in ("text", "json", "markdown")),
        f"summary {OLD} {NEW} --limit archive-members=99",
        "summary tidewatch==1.4.0 tidewatch==1.5.0 --wheels wheels --fetch",
        f"diff {OLD} {NEW} --style git -o out --limit archive-members=99",
        "diff tidewatch==1.4.0 tidewatch==1.5.0 --wheels wheels --fetch --style package --output o",
        *("rule", "rule hunk-count", "rule --markdown"),
    ],
)
def test_commands_and_flags(command):
    result = cli(*command.split())
    assert result.status == 0, result.err


def test_rule_names_and_severities():
    for severity, names in RULE_NAMES.items():
        assert {RULES[name].severity for name in names.split()} == {severity}


def test_settings(project):
    write(project, {"pyproject.toml": SETTINGS, "tree/f": "other\n"})
    assert check("tampered.diff").codes == check("fix.patch").codes == ["context-mismatch"]


def test_the_json_of_check(project):
    text = (project / "upgrade.diff").read_text("utf-8").replace(",568\n", ",999\n")
    write(project, {"x.diff": text})
    [item] = [item for item in check("x.diff").json if item["code"] == "size-mismatch"]
    assert item.keys() >= {"path", "code", "severity", "message", "related", "fix", *SPAN}
    assert item["related"][0].keys() >= {"message", *SPAN}
    assert item["fix"].keys() >= {"title", "safe"}


@pytest.mark.parametrize("arguments", [["upgrade.diff"], [OLD, NEW]])
def test_the_json_of_summary(arguments):
    result = summary(*arguments)
    client = next(file for file in result["files"] if file["path"] == "tidewatch/client.py")
    released = {"old_path": client["path"], "status": "modified", "shown": True}
    released |= {"added": 4, "removed": 3, "old_size": 504, "new_size": 568}
    assert client.items() >= released.items()
    assert {file["status"] for file in result["files"]} == {"added", "modified", "renamed"}
    signal = {"kind": "dependency-added", "subject": "certifi", "extra": None}
    assert result["signals"][0].items() >= signal.items()
    assert result["signals"][0].keys() >= {"path", "message"}
    assert result["unknown"] == []


def test_the_servers_commands_and_their_results(server, project):
    offered = server.offers["executeCommandProvider"]["commands"]
    assert set(offered) >= {f"hunkwise.{name}" for name in SERVER_COMMANDS.split()}
    uri = server.open(project / "upgrade.diff")
    server.command("setNote", uri=uri, position={"line": 13, "character": 0}, text="why")
    files = server.command("changedFiles", uri=uri)
    for result, fields in [
        (files, "title total viewed signals files"),
        (files["signals"][0], "message line"),
        (files["files"][0], "path label detail status group collapsed shown viewed line"),
        (server.command("sideBySide", uri=uri, path="tidewatch/client.py"), "old new title whole"),
        (server.command("markViewed", uri=uri, path="tidewatch/client.py"), "path viewed"),
        (server.command("notes", uri=uri)[0], "id text path lineText line"),
        (server.command("exportReview", uri=uri), "markdown"),
    ]:
        assert result.keys() >= set(fields.split())


def test_the_public_python_surface():
    assert hunkwise.__all__ == ["__version__"]
