"""`summary` and `check` on a bump of a lock file."""

import pytest

from support.builders import wheel, write
from support.bumps import NEW, OLD, Bump
from support.checks import check, cli, summary
from support.git import commit, git
from support.locks import WRITERS, lock_diff, made_up, uv_lock
from support.needs import EXAMPLES


@pytest.fixture
def bump(tmp_path, monkeypatch, request):
    made = Bump(tmp_path, getattr(request, "param", "uv.lock"))
    monkeypatch.chdir(made.project)
    return made


def packages(result):
    return {p["name"]: (p["status"], p["old"], p["new"]) for p in result["packages"]}


@pytest.mark.parametrize("bump", WRITERS, indirect=True)
def test_each_package_is_listed_and_read(bump):
    result = summary(bump.diff, "--wheels", bump.wheels)
    assert packages(result) == {
        "calm": ("changed", ["2.0"], ["2.1"]),
        "fresh": ("added", [], ["0.1"]),
        "gone": ("removed", ["3.0"], []),
        "loud": ("changed", ["1.0"], ["1.1"]),
    }
    assert {package["lock"] for package in result["packages"]} == {bump.lock}
    [signal] = [each for each in result["signals"] if each["kind"] == "capability-added"]
    assert [signal[key] for key in ("package", "subject", "path", "line")] == [
        *("loud", "process", "loud/__init__.py", 6)
    ]
    assert len(result["evidence"]) == 5
    found = check(bump.diff, "--wheels", bump.wheels)
    assert {each["code"] for each in found.json} == {"capability-added", "top-level-added"}


@pytest.mark.parametrize("arguments", ["", "--package moonphase", "--format markdown"])
def test_the_example(arguments, snapshot, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    assert cli("summary", "bump/uv.lock.diff", *arguments.split()).out == snapshot


def test_without_files_it_says_that_nothing_was_read(bump):
    assert "0 read, 3 not read" in cli("summary", bump.diff).out
    assert cli("check", bump.diff).out.endswith("Packages: 0 read, 3 not read.\n")
    assert {package["verdict"] for package in summary(bump.diff)["packages"]} == {"not checked"}


@pytest.mark.parametrize("bump", WRITERS, indirect=True)
def test_a_swapped_hash_contradicts_the_lock_and_its_package_is_not_read(bump):
    result = check(bump.with_other_hash(), "--wheels", bump.wheels)
    assert (result.status, result.codes) == (1, ["hash-mismatch"])
    found = summary(bump.diff, "--wheels", bump.wheels)
    assert found["verdict"] == "contradicted"
    assert "capability-added" not in [signal["kind"] for signal in found["signals"]]
    one = summary(bump.diff, "--wheels", bump.wheels, "--package", "loud")
    assert (one["verdict"], one["files"]) == ("contradicted", [])


def test_one_missing_package_fails_and_does_not_stop_the_rest(bump):
    next(bump.wheels.glob("calm-2.1*")).unlink()
    for command in ("summary", "check"):
        result = cli(command, bump.diff, "--wheels", bump.wheels)
        assert (result.status, "calm 2.0 → 2.1" in result.err) == (2, True)
        assert "subprocess.run" in result.out
        assert "2 read, 1 not read" in result.out
    assert cli("summary", bump.diff, "--wheels", bump.wheels, "--package", "loud").status == 0


@pytest.mark.parametrize("arguments", ["summary", "summary --package loud", "approve"])
def test_a_lock_past_a_limit_is_a_failure_that_names_the_limit(bump, arguments):
    result = cli(*arguments.split(), bump.diff, "--limit", "lock-lines=3")
    assert (result.status, "raise limits.lock-lines" in result.err) == (2, True)


def test_one_package_is_all_that_is_downloaded_for_it(bump, monkeypatch):
    with bump.on_an_index() as (variables, asked):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        found = summary(bump.diff, "--fetch", "--package", "Loud")
        assert {path.split("/")[1] for path in asked} == {"loud"}
    assert "loud/__init__.py" in [file["path"] for file in found["files"]]
    assert [package["name"] for package in found["packages"]] == ["loud"]


def test_an_unknown_package_names_those_that_there_are(bump):
    result = cli("summary", bump.diff, "--package", "lout")
    assert (result.status, "calm, fresh, gone, loud" in result.err) == (2, True)


@pytest.mark.parametrize("evidence", ["--repo", "--root old", "--root new"])
def test_the_whole_files_name_a_package_that_the_hunks_do_not(tmp_path, monkeypatch, evidence):
    many = made_up("many", "1.0", [f"cp3{n}-none-any" for n in range(12)])
    old = WRITERS["requirements.txt"]([many])
    new = old.replace(many.files[8].sha256, "ab" * 32)
    for text in (old, new):
        commit(tmp_path / "repo", {"requirements.txt": text})
    write(tmp_path, {"old/requirements.txt": old, "new/requirements.txt": new})
    write(tmp_path, {"x.diff": git(tmp_path / "repo", "diff", "HEAD^").stdout})
    monkeypatch.chdir(tmp_path)
    alone = summary("x.diff")
    assert (alone["packages"], bool(alone["unknown"])) == ([], True)
    whole = summary("x.diff", *evidence.split(), *["repo"] * (evidence == "--repo"))
    assert packages(whole) == {"many": ("changed", ["1.0"], ["1.0"])}
    assert [(s["kind"], s["subject"]) for s in whole["signals"]] == [("artifact-changed", "many")]


def test_pure_reformatting_is_collapsed(tmp_path):
    old = uv_lock([made_up("idna", "3.6")])
    new = old.replace(" }", ', upload-time = "2023-11-25T15:40:52Z" }').replace(
        'simple", upload-time = "2023-11-25T15:40:52Z"', 'simple"'
    )
    write(tmp_path, {"x.diff": lock_diff("uv.lock", old, new)})
    found = summary(tmp_path / "x.diff")
    assert ([file["group"] for file in found["files"]], found["packages"]) == (["Reformatted"], [])


def test_a_lock_inside_a_release_is_not_gone_into(tmp_path):
    old, new = (
        wheel(tmp_path, {"demo/uv.lock": uv_lock([made_up("idna", idna)])}, version)
        for version, idna in (("1.0", "3.6"), ("1.1", "3.7"))
    )
    cli("diff", old, new, "-o", tmp_path / "x.diff")
    assert summary(tmp_path / "x.diff", "--wheels", tmp_path)["packages"] == []


def test_a_single_release_is_described(bump):
    found = summary(next(bump.wheels.glob("loud-1.1*")))
    assert {file["status"] for file in found["files"]} == {"added"}
    assert [each["kind"] for each in found["evidence"]] == ["wheel"]
    assert "capability-added" in [signal["kind"] for signal in found["signals"]]


def in_every_lock(bump, edit=lambda lock, text: text):
    """Write the bump for all four formats. `edit` may change each side's text."""
    diffs = (
        lock_diff(
            lock, *(edit(lock, spell([bump.releases[k] for k in ks])) for ks in (OLD, NEW)), 99
        )
        for lock, spell in WRITERS.items()
    )
    bump.diff.write_text("".join(diffs))


def test_a_change_that_is_the_same_in_several_locks_reads_once(bump):
    in_every_lock(bump)
    arguments = bump.diff, "--wheels", bump.wheels
    heading = "loud 1.0 → 1.1 in uv.lock, poetry.lock, pylock.toml"
    for form in ("text", "markdown"):
        out = " ".join(cli("summary", *arguments, "--format", form).out.split())
        assert "4 packages in 4 lock files: 1 added, 1 removed, 2 upgraded; 3 read, 0 not" in out
        assert (out.count("subprocess.run"), f"{heading} and 1 more" in out) == (1, True)
    assert f"{heading}, requirements.txt\n" in cli("summary", *arguments, "--package", "loud").out
    out = cli("check", *arguments).out
    assert out.count("read loud-1.1") == out.count(f"{heading} and 1 more: read loud-1.1") == 1
    assert out.endswith("Packages: 3 read, 0 not read.\n")
    assert len(summary(*arguments)["packages"]) == 16


def test_a_package_that_is_missing_for_several_locks_is_one_failure(bump):
    in_every_lock(bump)
    next(bump.wheels.glob("loud-1.1*")).unlink()
    result = cli("summary", bump.diff, "--wheels", bump.wheels)
    assert (result.status, "loud" in result.err, "more failure" in result.err) == (2, True, False)


def locks_of_loud(bump):
    out = cli("summary", bump.diff, "--package", "loud", "--format", "markdown").out
    return sorted(row.split("|")[-2].strip() for row in out.split("\n") if row.startswith("| loud"))


APART = ["pylock.toml", "uv.lock, poetry.lock, requirements.txt"]


@pytest.mark.parametrize(
    ("was", "now"),
    [
        ("{new}", "ab" * 32),
        ("{old}", "ab" * 32),
        ("loud-1.1-py3", "loud-1.1-py2"),
        ("size = ", "size = 1"),
        ("pypi.org", "index.example"),
        ("files.pythonhosted.org", "files.example"),
    ],
)
def test_a_change_that_differs_in_one_lock_stays_apart(bump, was, now):
    was = was.format(old=bump.hash_of("loud", "1.0"), new=bump.hash_of("loud", "1.1"))
    in_every_lock(bump, lambda lock, text: text.replace(was, now) if lock in APART else text)
    assert locks_of_loud(bump) == APART


def test_a_signal_in_one_lock_keeps_its_change_apart(bump):
    def moved(lock, text):
        source = '[package.source]\ntype = "legacy"\nurl = "https://pypi.org/simple"\n\n[metadata]'
        is_old_poetry = lock == "poetry.lock" and "loud-1.0" in text
        return (
            text.replace("[metadata]", source.replace("pypi.org", "x.example"))
            if is_old_poetry
            else text
        )

    in_every_lock(bump, moved)
    assert locks_of_loud(bump) == ["poetry.lock", "uv.lock, pylock.toml, requirements.txt"]


def test_a_change_that_is_approved_in_only_some_locks_stays_apart(bump):
    """A host other than PyPI's needs an approval, and only two of the formats name one."""
    old, new = (WRITERS["requirements.txt"]([bump.releases[k] for k in ks]) for ks in (OLD, NEW))
    bump.diff.write_text(lock_diff("requirements.txt", old, new))
    assert cli("approve", bump.diff, "--reviewer", "R").status == 0
    in_every_lock(bump)
    bump.diff.write_text(bump.diff.read_text().replace("files.pythonhosted.org", "files.example"))
    rows = cli("summary", bump.diff, "--format", "markdown").out.split("\n")
    assert [row.split(" | ")[-2:] for row in rows if row.startswith("| fresh")] == [
        ["no", "uv.lock, pylock.toml |"],
        ["yes", "poetry.lock, requirements.txt |"],
    ]
    assert cli("check", bump.diff).out.endswith("Packages: 0 read, 4 not read.\n")
