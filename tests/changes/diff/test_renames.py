"""Files that moved or were copied with edits, in the diffs that we write and in the summary."""

import re
import zipfile
from random import Random

import pytest

from hunkwise.changes.diff import similarity
from support.builders import wheels, with_modes
from support.checks import check, cli, summary
from support.git import commit, edited, git, read_tree
from support.samples import DOWNLOADS, sample_wheels


def code(name, lines=30):
    return "".join(f"{name}_{number} = {number}\n" for number in range(lines))


OLD = {f"demo/{name}.py": code(name) for name in ("gone", "kept", "edited")}
NEW = {
    "demo/kept.py": code("kept"),
    "demo/edited.py": code("edited") + "more = 1\n",
    "demo/new/moved.py": code("gone") + "one = 1\n",
    "demo/second.py": code("gone") + "one = 1\ntwo = 2\n",
    "demo/near.py": code("kept") + "near = 1\n",
    "demo/same.py": code("kept"),
    "demo/twin.py": code("edited") + "more = 1\n",
    "demo/fresh.py": code("fresh"),
}


def written(pair, folder, style):
    """Write the diff, which must be proven, and in git's style must give the new wheel."""
    path = folder / f"{style}.diff"
    assert cli("diff", *pair, "--style", style, "--find-renames", "-o", path).status == 0
    assert check(path).codes == []
    proof = check(path, "--wheels", pair[0].parent, "--strict")
    assert (proof.codes, proof.status) == ([], 0)
    if style == "git":
        for wheel, side in zip(pair, ("old", "new"), strict=True):
            zipfile.ZipFile(wheel).extractall(folder / side)
        git(folder / "old", "apply", path)
        assert read_tree(folder / "old") == read_tree(folder / "new")
    return path


def sources(pair):
    return {f["path"]: f["similar_to"] for f in summary(*pair)["files"] if f["similar_to"]}


@pytest.mark.parametrize("style", ["package", "git"])
def test_only_the_edits_are_written(tmp_path, style):
    pair = wheels(tmp_path / "wheels", OLD, NEW)
    with_modes(pair[1], ["demo/near.py", "demo/new/moved.py", "demo/same.py"])
    files = summary(written(pair, tmp_path, style), "--wheels", pair[0].parent)["files"]
    seen = [(f["path"], f["status"], f["old_path"], f["added"], f["removed"]) for f in files]
    assert [file for file in seen if file[0].startswith("demo/")] == [
        ("demo/edited.py", "modified", "demo/edited.py", 1, 0),
        ("demo/fresh.py", "added", None, 30, 0),
        ("demo/near.py", "copied", "demo/kept.py", 1, 0),
        ("demo/new/moved.py", "renamed", "demo/gone.py", 1, 0),
        ("demo/same.py", "copied", "demo/kept.py", 0, 0),
        ("demo/second.py", "copied", "demo/gone.py", 2, 0),
        ("demo/twin.py", "copied", "demo/edited.py", 1, 0),
    ]
    whole = cli("diff", *pair, "--style", style).out
    assert (whole.count("+gone_0 = 0"), whole.count("-gone_0 = 0")) == (2, 1)
    assert "cop" not in whole


@pytest.mark.parametrize("seed", range(10))
def test_random_moves_and_copies_round_trip(tmp_path, seed):
    random = Random(seed)
    old = {f"a/{name}.txt": code(f"f{n}") for n, name in enumerate(["x", "y z", "ñ", "{w}"])}
    new = {path: edited(random, text) for path, text in old.items() if random.random() < 0.5}
    for number in range(6):
        text = random.choice([*old.values(), *new.values()])
        new[f"b {number}/ü.txt"] = edited(random, text) if random.random() < 0.7 else text
    pair = wheels(tmp_path / "wheels", old, new)
    for style in ("package", "git"):
        written(pair, tmp_path, style)


@pytest.mark.parametrize(
    ("true", "false"),
    [("+near = 1", "+near = 2"), ("{kept.py → near.py}", "{edited.py → near.py}")],
)
def test_a_forged_copy_is_contradicted(tmp_path, true, false):
    path = written(wheels(tmp_path / "wheels", OLD, NEW), tmp_path, "package")
    path.write_text(path.read_text().replace(true, false))
    assert "context-mismatch" in check(path, "--wheels", tmp_path / "wheels").codes


def test_the_summary_keeps_statuses_and_ranks_by_edits(tmp_path):
    files = {file["path"]: file for file in summary(*wheels(tmp_path, OLD, NEW))["files"]}
    fields = ("status", "old_path", "similar_to", "added", "removed", "group")
    moved, gone = ([files[f"demo/{n}.py"][f] for f in fields] for n in ("new/moved", "gone"))
    assert moved == ["added", None, "demo/gone.py", 31, 0, "New"]
    # It would be under Moved, but for the signal that a public module is gone.
    assert gone == ["removed", "demo/gone.py", "demo/new/moved.py", 0, 30, "Removed"]
    ranks = [files[f"demo/{name}.py"]["rank"] for name in ("fresh", "second", "new/moved")]
    assert ranks == sorted(ranks)


@pytest.mark.parametrize(
    ("source", "path", "content"),
    [
        ("demo/notes.txt", "demo/live.py", code("a") + "b = 1\n"),
        ("demo/a.py", "DATA/scripts/run", code("a") + "b = 1\n"),
        ("demo/a.py", "demo/b.py", code("a", 12) + code("b", 18)),
        ("demo/a.dat", "demo/b.dat", "\0" + code("a")),
    ],
)
def test_what_is_new_in_effect_is_not_paired(tmp_path, source, path, content):
    assert sources(wheels(tmp_path, {source: code("a")}, {path: content})) == {}


def test_a_copy_whose_diff_would_be_longer_is_shown_whole(tmp_path):
    old = {"demo/de.po": "".join(f"msgid 'the message {n}'\nde {n}\n" for n in range(30))}
    assert (
        sources(wheels(tmp_path, old, old | {"demo/fr.po": old["demo/de.po"].replace("de", "fr")}))
        == {}
    )


def test_many_files_with_one_preamble_are_each_compared_with_a_few(tmp_path, monkeypatch):
    old = {f"old/{n}.txt": code("licence", 20) + code(f"f{n}", 3) for n in range(1000)}
    new = {f"new/n{n}.txt": old[f"old/{n}.txt"] + "more\n" for n in range(1000)}
    compared, count = [], similarity.changed_blocks
    monkeypatch.setattr(
        similarity, "changed_blocks", lambda *texts, **_: compared.append(1) or count(*texts)
    )
    pair = wheels(tmp_path, old, new)
    (tmp_path / "whole.diff").write_bytes(cli("diff", *pair).data)
    assert check(tmp_path / "whole.diff", "--wheels", tmp_path, "--strict").status == 0
    assert not compared
    found = sources(pair)
    assert [found[path] for path in new] == list(old)
    assert sources(pair) == found
    assert len(compared) <= 4 * len(new)


@pytest.mark.network
def test_a_real_release_has_as_few_lines_as_git_finds(tmp_path):
    pair = sample_wheels("20250216-20250217")
    for wheel in pair:
        with zipfile.ZipFile(wheel) as file:
            commit(tmp_path / "git", {name: file.read(name) for name in file.namelist()})
    stat = git(tmp_path / "git", "diff", "-C", "--find-copies-harder", "--numstat", "HEAD~").stdout
    theirs = sum(map(int, re.findall(rb"(\d+)\t", stat)))
    for style in ("package", "git"):
        files = summary(written(pair, tmp_path, style), "--wheels", DOWNLOADS)["files"]
        assert sum(file["added"] + file["removed"] for file in files) <= 1.05 * theirs
