"""`hunkwise approve`, and what `check` makes of the file that it writes."""

import re
import subprocess
import sys
import tomllib
from datetime import date
from pathlib import Path

import pytest

from support.builders import write
from support.bumps import Bump
from support.checks import check, cli, summary
from support.git import commit, git
from support.locks import REPOSITORIES, WRITERS, lock_diff, made_up, uv_lock
from support.needs import HUNKWISE, ROOT

UNREVIEWED = "unreviewed-upgrade"


@pytest.fixture
def bump(tmp_path, monkeypatch, request):
    made = Bump(tmp_path, getattr(request, "param", "uv.lock"))
    monkeypatch.chdir(made.project)
    return made


def approve(*arguments):
    result = cli("approve", *arguments, "--reviewer", "Reviewer")
    assert result.status == 0, result.err


def records(bump):
    return tomllib.loads(bump.approvals.read_text("utf-8"))["approval"]


@pytest.mark.parametrize("bump", WRITERS, indirect=True)
def test_check_passes_once_all_are_approved_and_fails_when_a_hash_changes(bump):
    assert check(bump.diff).status == 0
    approve(bump.diff, "--package", "loud")
    assert check(bump.diff).codes == [UNREVIEWED] * 2
    approved = {package["name"]: package["approved"] for package in summary(bump.diff)["packages"]}
    assert approved == {"calm": False, "fresh": False, "gone": None, "loud": True}
    approve(bump.diff)
    assert (check(bump.diff).status, len(records(bump))) == (0, 3)
    result = check(bump.with_other_hash())
    assert (result.status, result.codes) == (1, [UNREVIEWED])
    assert f"without the hash sha256:{'ab' * 32}" in result.json[0]["message"]
    assert result.json[0]["line"] == bump.line_of("ab" * 32) + 1


@pytest.mark.parametrize(
    ("old", "new", "is_patched"),
    [
        ("uv.lock ", "uv.lock ", True),
        ("uv.lock x", "uv.lock y", True),
        ("uv.lock", "notes", True),
        ("UV.LOCK", "UV.LOCK", False),
        ("uv.lock.", "uv.lock.", False),
    ],
)
def test_a_name_that_patch_or_a_file_system_takes_for_the_lock_needs_approval(
    bump, old, new, is_patched
):
    approve(bump.diff, "--package", "loud")
    text = Path(bump.diff).read_text()
    disguised = f"--- a/{old}\n+++ b/{new}\n{text[text.index('@@') :]}"
    write(bump.project, {"disguised.diff": disguised})
    assert check("disguised.diff").codes.count(UNREVIEWED) == 2
    locks = {package["lock"].lower()[:7] for package in summary("disguised.diff")["packages"]}
    assert locks == {"uv.lock"}
    if is_patched:
        write(bump.project, {"uv.lock": "version = 1\n"})
        patch = ["patch", "-p1", "--dry-run", "-f", "-i", "disguised.diff"]
        assert subprocess.run(patch, capture_output=True).stdout.startswith(
            b"checking file uv.lock"
        )


def test_the_record(bump):
    days = {date.today()}
    note = 'Said "yes"\n[[approval]]\npackage = "evil"\x7f\u202e\\'
    approve(bump.diff, "--package", "loud", "--note", note)
    [record] = records(bump)
    assert record.pop("date") in {*days, date.today()}
    assert record == {
        "package": "loud",
        "version": "1.1",
        "from": ["1.0"],
        "source": "https://pypi.org/simple",
        "hosts": ["https://files.pythonhosted.org"],
        "reviewer": "Reviewer",
        "note": note,
        "hashes": [f"sha256:{bump.hash_of('loud', '1.1')}"],
    }


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_it_stays_sorted_and_keeps_what_people_wrote(bump, line_end):
    approve(bump.diff, "--package", "fresh", "--note", "First")
    edited = bump.approvals.read_text().replace("[[approval]]", "# Why\n[[approval]]\nticket = 7")
    bump.approvals.write_bytes(edited.replace("\n", line_end).encode())
    approve(bump.diff, "--package", "loud", "--package", "calm")
    assert [record["package"] for record in records(bump)] == ["calm", "fresh", "loud"]
    stored = bump.approvals.read_bytes().decode()
    assert edited[edited.index("# Why") :].replace("\n", line_end) in stored
    assert set(re.findall("\r?\n", stored)) == {line_end}
    approve(bump.diff)
    assert [record.get("note") for record in records(bump)] == [None, "First", None]


EDITS = {
    "another index": lambda text: text.replace("pypi.org", "pypi.example"),
    "another host": lambda text: text.replace("files.pythonhosted.org", "files.example"),
    "a folder": lambda text: text.partition("source")[0] + 'source = { editable = "../loud" }\n',
    "no hash": lambda text: re.sub(r', hash = "\w+:\w+"', "", text),
    "a weaker hash": lambda text: re.sub(r"sha256:(\w{32})\w+", r"md5:\1", text),
    "one more wheel": lambda text: text.replace(
        "wheels = [\n",
        'wheels = [\n    { url = "https://files.pythonhosted.org/loud-1.1-py2-none-any.whl", '
        f'hash = "sha256:{"cd" * 32}", size = 5 }},\n',
    ),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("later", [False, True], ids=["in the bump", "in a later diff"])
def test_an_approval_covers_only_what_was_approved(bump, edit, later):
    approve(bump.diff)
    head, name, loud = bump.new.rpartition('name = "loud"')
    bump.write(bump.new if later else bump.old, head + name + EDITS[edit](loud), context=20)
    assert UNREVIEWED in check(bump.diff).codes
    approve(bump.diff)
    assert UNREVIEWED not in check(bump.diff).codes


UNSHOWN = {
    "binary": "index 1234567..89abcde 100644\nBinary files a/uv.lock and b/uv.lock differ\n",
    "renamed": "similarity index 100%\nrename from notes.txt\nrename to uv.lock\n",
    "link": "new file mode 120000\n--- /dev/null\n+++ b/uv.lock\n@@ -0,0 +1 @@\n+other\n",
}


@pytest.mark.parametrize("form", UNSHOWN)
def test_a_lock_whose_lines_are_not_shown_does_not_pass(bump, form):
    old = "notes.txt" if form == "renamed" else "uv.lock"
    bump.approvals.write_text("version = 1\n")
    bump.diff.write_text(f"diff --git a/{old} b/uv.lock\n{UNSHOWN[form]}")
    assert check(bump.diff).codes == [UNREVIEWED]
    assert summary(bump.diff)["unknown"]
    assert "as far as it was read" in cli("approve", bump.diff).err


def test_approving_the_rest_says_what_is_still_not_covered(bump):
    binary = f"diff --git a/a/uv.lock b/a/uv.lock\n{UNSHOWN['binary'].replace('/uv', '/a/uv')}"
    bump.diff.write_text(binary + "diff --git a/uv.lock b/uv.lock\n" + bump.diff.read_text())
    result = cli("approve", bump.diff, "--reviewer", "Reviewer")
    assert (result.status, len(records(bump)), "shown as binary" in result.err) == (0, 3, True)


def moved(tmp_path, monkeypatch, lock, source, new, *command):
    """Commits `lock` as a copy of `source`, or a rename if that is "notes", and shows it."""
    old = WRITERS[lock](RELEASES)
    for files in ({source: old}, {lock: new, **({} if source == "notes" else {source: old})}):
        commit(tmp_path, files)
    diff = git(tmp_path, *command, "-C30", "--find-copies-harder").stdout
    assert f" from {source}\n".encode() in diff
    monkeypatch.chdir(write(tmp_path, {"x.diff": diff, "hunkwise-approvals.toml": "version = 1"}))


RELEASES = [made_up(name, "1.0") for name in "abcd"]


@pytest.mark.parametrize(
    ("lock", "source", "version", "command", "evidence"),
    [
        ("uv.lock", "tests/uv.lock", "1.0", "show", "--repo"),
        ("uv.lock", "tests/uv.lock", "2.0", "diff HEAD^", "--repo"),
        ("poetry.lock", "notes", "2.0", "diff HEAD^", "--root"),
        ("pylock.toml", "notes", "2.0", "diff HEAD^", "--repo"),
        ("requirements.txt", "tests/requirements.txt", "1.0", "show", "--repo"),
    ],
)
def test_a_copied_or_renamed_lock_needs_what_a_new_one_does(
    tmp_path, monkeypatch, lock, source, version, command, evidence
):
    new = WRITERS[lock]([*RELEASES[:3], made_up("d", version)])
    moved(tmp_path, monkeypatch, lock, source, new, *command.split())
    write(tmp_path, {"plain.diff": git(tmp_path, "diff", "HEAD^", "HEAD", "--no-renames").stdout})
    assert any("not shown whole" in found["message"] for found in check("x.diff").json)
    assert check("x.diff").status == 1
    assert check("x.diff", evidence, ".").codes == check("plain.diff").codes == [UNREVIEWED] * 4
    approve("x.diff", evidence, ".")
    assert check("x.diff", evidence, ".").codes == check("plain.diff").codes == []


@pytest.mark.parametrize("evidence", ["--repo", "--root"])
@pytest.mark.parametrize("source", ["notes", "a/uv.lock"])
def test_a_move_with_no_hunks_is_not_read_from_the_tree(tmp_path, monkeypatch, source, evidence):
    moved(tmp_path, monkeypatch, "uv.lock", source, uv_lock(RELEASES), "diff", "HEAD^")
    for now in (uv_lock(RELEASES), uv_lock([])):
        write(tmp_path, {"uv.lock": now})
        [found] = (f for f in check("x.diff", evidence, ".").json if f["code"] == UNREVIEWED)
        assert found["message"].endswith("is not shown whole; use git diff --no-renames")
        assert summary("x.diff", evidence, ".")["packages"] == []


def test_a_copy_keeps_its_signals_and_is_only_its_edits_without_approvals(tmp_path, monkeypatch):
    new = uv_lock(RELEASES).replace(RELEASES[3].files[1].sha256, "ab" * 32)
    moved(tmp_path, monkeypatch, "uv.lock", "a/uv.lock", new, "diff", "HEAD^")
    with_approvals = summary("x.diff", "--repo", ".")
    (tmp_path / "hunkwise-approvals.toml").unlink()
    without = summary("x.diff", "--repo", ".")
    assert [len(found["packages"]) for found in (with_approvals, without)] == [4, 1]
    assert [signal["kind"] for signal in with_approvals["signals"]] == ["artifact-changed"]
    assert check("x.diff").status == 0


def test_a_fault_that_a_copy_does_not_show_is_of_its_own_package(tmp_path, monkeypatch):
    lock = uv_lock(RELEASES).replace("b-1.0-py3", "evil-1.0-py3")
    for files in ({"a/uv.lock": lock}, {"uv.lock": lock}):
        commit(tmp_path, files | {"hunkwise-approvals.toml": "version = 1"})
    monkeypatch.chdir(write(tmp_path, {"x.diff": git(tmp_path, "show").stdout}))
    assert "artifact-name-mismatch" in check("x.diff", "--repo", ".").codes
    assert cli("approve", "x.diff", "--repo", ".", "--package", "b").status == 2
    approve("x.diff", "--repo", ".", "--package", "c")


def test_a_file_named_like_an_sdists_does_not_turn_approvals_off(bump):
    bump.approvals.write_text("version = 1\n")
    moved = "diff --git a/{0} b/{1}\nsimilarity index 100%\nrename from {0}\nrename to {1}\n"
    bump.diff.write_text(bump.diff.read_text() + moved.format("x-1/PKG-INFO", "x-2/PKG-INFO"))
    assert check(bump.diff).codes.count(UNREVIEWED) == 3


def test_the_projects_own_version_needs_none(bump):
    approve(bump.diff)
    own = '\n[[package]]\nname = "app"\nversion = "{}"\nsource = {{ editable = "." }}\n'
    assert check(bump.write(bump.new + own.format(1), bump.new + own.format(2))).status == 0


@pytest.mark.parametrize("bump", ["requirements.txt"], indirect=True)
def test_a_loosened_pin_needs_one_and_another_encoding_does_not_pass(bump):
    approve(bump.diff)
    bump.write(bump.new, bump.new.partition("loud")[0] + "loud>=1\n")
    assert check(bump.diff).codes == [UNREVIEWED]
    approve(bump.diff)
    assert check(bump.diff).codes == []
    bump.write(bump.new, f"# coding: utf-7\n{bump.new}# x+AAo-evil==1\n")
    assert check(bump.diff).codes == [UNREVIEWED]


PINNED, MIXED, LOOSE = "a==1\nb==2\n", "a==1\nb>=2\n", "a>=1\nb\n"
ERROR, WARNING, NOTE = (UNREVIEWED, "error"), (UNREVIEWED, "warning"), ("not-checked", "info")


@pytest.mark.parametrize("bump", ["requirements.txt"], indirect=True)
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (PINNED, PINNED + "evil\n", [ERROR]),
        (PINNED, PINNED + "${EVIL}\n", [ERROR]),
        (PINNED, PINNED + "-r https://x.test/r.txt\n", [ERROR]),
        (PINNED, PINNED + "-e git+https://x.test/evil\n", [ERROR]),
        (PINNED, PINNED + "-r other.txt\n", [WARNING]),
        (PINNED, PINNED + "-cother.txt\n-e ../lib\n", [WARNING]),
        (PINNED, PINNED + "-e file:///home/me/app\n", [WARNING]),
        (PINNED, PINNED + "a ; os_name == 'nt'\n", [WARNING]),
        (PINNED, PINNED + "--extra-index-url https://x.test\n", [WARNING]),
        (PINNED, PINNED + "--pre -f wheels\n", [WARNING]),
        ("-i https://a.test\n" + PINNED, "-i https://b.test\n" + PINNED, [WARNING]),
        ("-i https://a.test\n" + PINNED, PINNED, [WARNING]),
        ("-f wheels\n-r other.txt\n" + PINNED, PINNED, []),
        ("-r other.txt\n" + PINNED, PINNED + "--requirement=other.txt\n", []),
        (PINNED, "--only-binary :all:\n--require-hashes\n-e .[dev]\n# pip\n" + PINNED, []),
        (MIXED, MIXED + "c\n", [NOTE]),
        (MIXED, MIXED.replace("2", "3"), [NOTE]),
        (MIXED, MIXED.replace(">=2", " >= 2  # why"), []),
        ("# out of view: a==1\n", "# out of view: a==1\nevil\n", [NOTE]),
        ("", "-r base.txt\nb\na==1\n", [NOTE, ERROR]),
        ("", "-r base.txt\n" + LOOSE, []),
        (LOOSE, LOOSE.replace("1", "2") + "c\n-r base.txt\n", []),
    ],
)
def test_a_line_that_pins_nothing_does_not_pass_in_silence(bump, old, new, expected):
    def found():
        findings = ((each["code"], each["severity"]) for each in check(bump.diff).json)
        return [each for each in findings if each in (ERROR, WARNING, NOTE)]

    bump.write(old, new)
    assert ERROR not in found()
    assert WARNING not in found()
    bump.approvals.write_text("version = 1\n")
    assert found() == expected


@pytest.mark.parametrize("bump", ["requirements.txt"], indirect=True)
def test_an_unpinned_package_can_be_approved_but_not_for_any_source(bump):
    bump.approvals.write_text("version = 1\n")
    approve(bump.write(PINNED, PINNED + "loose>=1\n"))
    assert [(r["package"], r["version"], r["unhashed"]) for r in records(bump)] == [
        ("loose", "", True)
    ]
    assert check(bump.diff).json == []
    bump.write(PINNED + "loose>=1\n", PINNED + "loose @ git+https://x.test/evil\n")
    assert check(bump.diff).codes == [UNREVIEWED]


@pytest.mark.parametrize("bump", ["requirements.txt"], indirect=True)
def test_a_url_with_no_name_says_how_to_give_it_one(bump):
    bump.approvals.write_text("version = 1\n")
    bump.write(PINNED, PINNED + "-e git+https://x.test/tool\n")
    assert "NAME @ URL" in check(bump.diff).out
    assert "NAME @ URL" in cli("approve", bump.diff).err


@pytest.mark.parametrize("bump", ["requirements.txt"], indirect=True)
def test_pins_in_utf_16_do_not_pass(bump):
    bump.approvals.write_text("version = 1\n")
    bump.write("", "evil==1\n".encode("utf-16-be").decode())
    assert check(bump.diff).codes == [UNREVIEWED]


@pytest.fixture
def change(tmp_path, monkeypatch):
    """Writes a diff of a lock, in a project that keeps approvals, and gives its name."""
    monkeypatch.chdir(write(tmp_path, {"hunkwise-approvals.toml": "version = 1\n"}))

    def written(path, old, new):
        write(tmp_path, {"x.diff": lock_diff(path, old, new, 99)})
        return "x.diff"

    return written


def unreviewed(diff):
    return [found["message"] for found in check(diff).json if found["code"] == UNREVIEWED]


@pytest.mark.parametrize("old", [PINNED, PINNED + "tool==1\n"])
def test_an_approval_of_a_repository_is_none_of_the_index(change, old):
    approve(change("requirements.txt", PINNED, PINNED + "tool @ git+https://x.test/tool@v1\n"))
    [message] = unreviewed(change("requirements.txt", old, PINNED + "tool\n"))
    assert "but from https://x.test/tool@v1, not from the default index" in message


URLS = {
    "requirements.txt": ("tool @ {}{}\n", " --hash=sha256:{}"),
    "uv.lock": (
        '[[package]]\nname = "tool"\nversion = "1"\nsource = {{ url = "{}" }}\n{}',
        'sdist = {{ hash = "sha256:{}" }}\n',
    ),
    "pylock.toml": (
        '[[packages]]\nname = "tool"\narchive = {{ url = "{}"{} }}\n',
        ', hashes = {{ sha256 = "{}" }}',
    ),
    "poetry.lock": (
        '[[package]]\nname = "tool"\nversion = "1"\nfiles = [{1}]\n\n'
        '[package.source]\ntype = "url"\nurl = "{0}"\n',
        '{{file = "dl", hash = "sha256:{}"}}',
    ),
}


@pytest.mark.parametrize("is_hashed", [False, True])
@pytest.mark.parametrize("path", URLS)
def test_a_query_counts_where_no_hash_does_and_stays_secret(change, path, is_hashed):
    template, digest = URLS[path]
    digest = digest.format("ab" * 32) * is_hashed
    one, two = (template.format(f"https://x.test/dl?id=secret{n}", digest) for n in "12")
    approve(change(path, "", one))
    assert unreviewed("x.diff") == []
    for old in ("", one):
        result = check(change(path, old, two))
        assert (UNREVIEWED in result.codes) != is_hashed
        assert "secret" not in result.out + Path("hunkwise-approvals.toml").read_text()
    assert ("source-changed" in result.out) != is_hashed


@pytest.mark.parametrize(
    "line",
    [
        "tool @ https://x.test/a.zip#subdirectory={}",
        f"tool @ https://x.test/dl?sha256={'ab' * 32}&id={{}}",
        "--find-links https://x.test/list?id={}",
    ],
)
def test_other_parts_of_a_url_that_choose_what_is_installed(change, line):
    old, new = (f"{PINNED}{line.format(n)}\n" for n in "12")
    assert unreviewed(change("requirements.txt", old, new))


def test_the_query_of_an_unhashed_file_on_an_index_counts(change):
    old = re.sub(r'\.whl", hash = "\w+:\w+"', '.whl?id=1"', uv_lock(RELEASES[:1]))
    assert unreviewed(change("uv.lock", old, old.replace("id=1", "id=2")))


@pytest.mark.parametrize("before", [[], [made_up("b", "0.9")]], ids=["added", "upgraded"])
@pytest.mark.parametrize("first", WRITERS)
def test_an_approval_covers_the_same_hashes_in_any_format(change, first, before):
    def diff(path):
        return change(path, WRITERS[path]([RELEASES[0], *before]), WRITERS[path](RELEASES[:2]))

    approve(diff(first))
    assert [unreviewed(diff(path)) for path in WRITERS] == [[]] * 4


def test_an_approval_from_another_index_covers_its_export_and_no_third_index(change):
    def diff(path, index):
        return change(path, "", WRITERS[path]([RELEASES[0]._replace(index=index)]))

    approve(diff("uv.lock", "https://x.test/simple"))
    assert unreviewed(diff("requirements.txt", "")) == []
    [message] = unreviewed(diff("uv.lock", "https://y.test/simple"))
    assert "but from https://x.test/simple, not from https://y.test/simple" in message


def test_hashes_that_trade_places_are_signalled_and_need_no_approval(change):
    old, (one, two) = uv_lock(RELEASES), (file.sha256 for file in RELEASES[0].files)
    new = re.sub(f"{one}|{two}", lambda found: two if found[0] == one else one, old)
    found = check(change("uv.lock", old, new)).json
    assert [each["code"] for each in found] == ["artifact-changed"] * 2


def test_prose_with_a_locks_name_is_no_error(change):
    path, old = "docs/system-requirements.txt", "You need:\nPython 3.11\n"
    assert unreviewed(change(path, old, "You need:\nPython 3.12\nRAM\n")) == []
    for line in ("${EVIL}", "-r https://x.test/r.txt", "evil==1"):
        assert unreviewed(change(path, old, f"{old}{line}\n"))


@pytest.mark.parametrize(("path", "template"), REPOSITORIES.items())
def test_another_commit_is_named(change, path, template):
    old, new = (template.format("https://x.test/tool", digit * 40) for digit in "ab")
    [message] = unreviewed(change(path, old, new))
    assert re.match(r"tool (1 )?@a{12} → (1 )?@b{12} is not approved", message)


def test_a_package_with_no_version_has_only_its_name(change):
    loose = lock_diff("requirements.txt", PINNED, PINNED + "c\n")
    assert unreviewed(change("requirements.txt", PINNED, PINNED + "c\n"))[0].startswith("c is not")
    Path("x.diff").write_text(loose + lock_diff("uv.lock", "", uv_lock(RELEASES[2:3])))
    printed = cli("approve", "x.diff", "--reviewer", "Reviewer").out
    assert printed.startswith("Approved 1 package in")
    assert printed.splitlines()[1:] == ["  c 1.0"]


def test_hashes_whose_package_is_out_of_view_need_the_whole_file(tmp_path, monkeypatch):
    many = made_up("many", "1.0", [f"cp3{n}-none-any" for n in range(12)])
    old = WRITERS["requirements.txt"]([many])
    for text in (old, old.replace(many.files[8].sha256, "ab" * 32)):
        commit(tmp_path, {"requirements.txt": text})
    diff = git(tmp_path, "diff", "HEAD^").stdout
    monkeypatch.chdir(write(tmp_path, {"x.diff": diff, "hunkwise-approvals.toml": "version = 1"}))
    assert UNREVIEWED in check("x.diff").codes
    assert "--repo" in cli("approve", "x.diff").err
    approve("x.diff", "--repo", ".")
    assert [check("x.diff", *more).status for more in ([], ["--repo", "."])] == [0, 0]


def test_nothing_is_approved_if_one_hash_is_contradicted(bump):
    result = cli("approve", bump.with_other_hash(), "--wheels", bump.wheels)
    assert (result.status, bump.approvals.exists()) == (2, False)
    approve(bump.diff, "--wheels", bump.wheels, "--package", "calm")


@pytest.mark.parametrize(
    "stored",
    ["version = 2\n", "version = [", "[[approval]]\npackage = 'a'", "version = 1\napproval = 3"],
)
def test_a_file_that_cannot_be_read_approves_nothing_and_is_not_touched(bump, stored):
    bump.approvals.write_text(stored)
    assert check(bump.diff, "--ignore", UNREVIEWED).status == 2
    assert (cli("approve", bump.diff).status, bump.approvals.read_text()) == (2, stored)


def test_a_named_file_is_created_and_is_not_if_a_package_is_missing(bump):
    next(bump.wheels.glob("calm-2.1*")).unlink()
    named = bump.diff, "--approvals", "own.toml"
    assert "calm 2.0 → 2.1" in cli("approve", *named, "--wheels", bump.wheels).err
    assert not Path("own.toml").exists()
    approve(*named)
    assert (check(*named).status, bump.approvals.exists()) == (0, False)


def test_a_link_is_not_written_through(bump, tmp_path):
    bump.approvals.symlink_to(tmp_path / "elsewhere")
    assert [cli(command, bump.diff).status for command in ("approve", "check")] == [2, 2]
    assert not (tmp_path / "elsewhere").exists()


def test_the_file_is_found_from_a_subfolder_and_for_a_piped_diff(bump):
    (below := bump.project / "src").mkdir()

    def run(*words):
        piped = bump.diff.read_bytes()
        return subprocess.run([HUNKWISE, *words], input=piped, cwd=below, capture_output=True)

    assert run("approve", "-", "--package", "calm").returncode == 0
    assert records(bump)[0]["reviewer"]
    assert run("check", "-").returncode == 1
    assert run("check", "-", "--approvals", "absent.toml").returncode == 2


def test_the_documented_format_is_version_1(bump):
    page = (ROOT / "docs/approvals.md").read_text("utf-8")
    sample = re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]
    sample = sample.replace("files.example", "files.pythonhosted.org")
    for old, new in [("moonphase", "loud"), ("2.1.1", "1.1"), ("index.example", "pypi.org")]:
        sample = sample.replace(old, new)
    bump.approvals.write_text(sample.replace("9c1e…", bump.hash_of("loud", "1.1")), "utf-8")
    assert [p["name"] for p in summary(bump.diff)["packages"] if p["approved"]] == ["loud"]


def test_the_documented_workflow(bump, tmp_path, monkeypatch):
    page = (ROOT / "docs/approvals.md").read_text("utf-8")
    steps = re.findall(r"^        run: (.*)", page, re.MULTILINE)
    approve(bump.diff, "--package", "loud")
    kept = {bump.approvals.name: bump.approvals.read_text()}
    for lock in (bump.old, bump.new):
        commit(tmp_path / "checkout", {"uv.lock": lock, ".gitattributes": "*.lock -diff", **kept})
    with bump.on_an_index() as (variables, _):
        variables |= {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(tmp_path / "page")}
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("PATH", sys.executable.rpartition("/")[0], prepend=":")
        done = [
            subprocess.run(step, shell=True, cwd=tmp_path / "checkout", capture_output=True)
            for step in steps
        ]
    assert [each.returncode for each in done] == [0, 0, 1]
    assert done[-1].stdout.count(b"::error ") == 2
    assert "| loud | 1.0 → 1.1 |" in (tmp_path / "page").read_text("utf-8")
