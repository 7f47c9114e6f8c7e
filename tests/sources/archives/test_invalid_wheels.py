"""Wheels that installers refuse or read in different ways, in every command that takes a wheel."""

import pytest

from hunkwise.settings import Limits
from hunkwise.sources.archives.wheel import Wheel
from hunkwise.sources.archives.zip import MemberReader
from support.builders import wheel
from support.checks import check, cli, summary
from support.wheel_changes import FAULTY, TOLERATED, UNREADABLE, VALID, metadata
from support.wheel_drafts import DATA, INFO, MODULE, Draft, adding, appending, named

CHANGES = {name: change for changes in FAULTY.values() for name, change in changes.items()}
RULE_OF = {name: rule for rule, changes in FAULTY.items() for name in changes}
AMBIGUOUS = [
    "two archives joined",
    "bytes after the archive",
    "a member that the directory leaves out",
    "another name in an extra field",
    "a link",
    "names that differ in case",
    "purelib over a module",
    "the .data of another release",
    "two members of one name",
]
REFUSED = [
    "no WHEEL",
    "no METADATA",
    "no RECORD",
    "a stale .dist-info",
    "Wheel-Version 2.0",
    "an unknown folder in .data",
    "RECORD hashes itself",
    "bzip2",
    "purelib over an equal module",
    "another version in METADATA",
]


def messages(path):
    return [item["message"] for item in check(path).json]


@pytest.mark.parametrize("name", VALID | TOLERATED)
def test_a_wheel_that_installers_agree_on_is_clean(tmp_path, name):
    result = check(Draft((VALID | TOLERATED)[name]).write(tmp_path), "--strict")
    assert (result.status, result.json) == (0, [])


@pytest.mark.parametrize("name", CHANGES)
def test_a_faulty_wheel_is_reported(tmp_path, name):
    result = check(Draft(CHANGES[name]).write(tmp_path))
    assert result.status == 1
    assert RULE_OF[name] in result.codes
    assert all(item["message"].isprintable() for item in result.json)


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_wheel_is_refused(tmp_path, name):
    result = check(Draft(UNREADABLE[name]).write(tmp_path))
    assert (result.status, result.err.count("\n")) == (2, 1)


@pytest.mark.parametrize("name", AMBIGUOUS + REFUSED)
def test_one_fault_gives_one_finding(tmp_path, name):
    codes = check(Draft(CHANGES[name]).write(tmp_path)).codes
    assert codes.count(RULE_OF[name]) == 1


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a stale .dist-info", f"has demo-0.9.dist-info as well as {INFO}; pip refuses it"),
        ("another size in the local header", "size 1 in its own header, but 120 in the directory"),
        ("purelib over a module", f"{MODULE} and {DATA}/purelib/{MODULE} are installed as one"),
        ("Wheel-Version 2.0", 'Wheel-Version is "2.0", not 1.0'),
        ("a control character in a name", "demo/\\x1b.txt"),
        ("an extra field given twice", "uv refuses it (and 4 more like it)"),
    ],
)
def test_a_message_gives_the_values(tmp_path, name, expected):
    [message] = messages(Draft(CHANGES[name]).write(tmp_path))
    assert expected in message


def test_braces_from_a_wheel_stay_text(tmp_path):
    [message] = messages(Draft(metadata("Requires-Dist: {0} {x}")).write(tmp_path))
    assert '"{0} {x}"' in message


def test_case_does_not_matter_in_a_wheel_for_linux(tmp_path):
    draft = Draft(adding("demo/A.py"), named("demo-1.0-py3-none-manylinux2014_x86_64.whl"))
    assert check(draft.write(tmp_path)).json == []


def test_a_backslash_separates_folders_in_a_wheel_for_windows(tmp_path):
    draft = Draft(adding("demo\\b.py"), named("demo-1.0-py3-none-win_amd64.whl"))
    assert check(draft.write(tmp_path)).codes == ["backslash-path"]


@pytest.mark.parametrize("name", AMBIGUOUS + REFUSED)
def test_no_file_of_an_ambiguous_wheel_is_verified(tmp_path, name):
    result = cli("check", Draft(CHANGES[name]).write(tmp_path))
    assert (" 0 verified" in result.out) == (name in AMBIGUOUS or name == "no RECORD")


@pytest.mark.parametrize("side", ["old", "new"])
@pytest.mark.parametrize("name", AMBIGUOUS + REFUSED)
def test_a_fault_shows_in_a_summary_and_in_a_checked_diff(tmp_path, name, side):
    version, folder = "1.1" if side == "old" else "0.9", tmp_path / "wheels"
    faulty = Draft(CHANGES[name]).write(folder)
    other = wheel(folder, {"demo/__init__.py": "changed = 1\n"}, version)
    pair = (faulty, other) if side == "old" else (other, faulty)
    rule, is_error = RULE_OF[name], side == "new" or name in AMBIGUOUS

    told = summary(*pair)
    assert any(line.startswith(f"In the {side} wheel: ") for line in told["unknown"])
    assert (rule in told["errors"]) == is_error
    assert (told["verdict"] == "verified") == (name in REFUSED)

    title = "demo 1.0__py3-none-any.whl → 1.1__py3-none-any.whl"
    hunk = "@@ -0,0 +1 @@\n+changed = 1\n"
    if side == "new":
        title = "demo 0.9__py3-none-any.whl → 1.0__py3-none-any.whl"
        hunk = "@@ -1 +0,0 @@\n-changed = 1\n"
    (tmp_path / "x.diff").write_text(f"{title}\n\ndemo/__init__.py\n\n{hunk}")
    found = check(tmp_path / "x.diff", "--wheels", folder).json
    severities = [item["severity"] for item in found if item["code"] == rule]
    assert severities == ["error" if is_error else "warning"]
    verdict = summary(tmp_path / "x.diff", "--wheels", folder)["verdict"]
    assert verdict == ("verified" if name in REFUSED else "not checked")


def test_metadata_past_a_limit_is_said_not_to_be_checked(tmp_path):
    path = Draft(appending(f"{INFO}/METADATA", "\n" + "x" * 2000)).write(tmp_path)
    [item] = check(path, "--limit", "document-size=1000").json
    assert (item["code"], "METADATA was not read" in item["message"]) == ("not-checked", True)


def test_finding_faults_unpacks_only_what_installers_read(tmp_path, monkeypatch):
    unpacked, content = [], MemberReader.content

    def watched(reader, member):
        unpacked.append(member.filename)
        return content(reader, member)

    monkeypatch.setattr(MemberReader, "content", watched)
    assert Wheel(Draft().write(tmp_path), Limits()).faults == []
    assert unpacked == [f"{INFO}/{name}" for name in ("WHEEL", "METADATA", "RECORD")]
