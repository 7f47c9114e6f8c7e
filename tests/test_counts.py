"""Every count of one thing is one number, wherever it is shown."""

import re
import shutil
from collections import Counter

import pytest

from support.builders import RECORD, hunk, package_diff, row, wheel, write
from support.checks import analyse, cli, summary
from support.samples import SAMPLES, sample, sample_wheels

CHANGED_AND_NOT_SHOWN = {
    "20241222-20241223": (46, 45),
    "20250216-20250217": (170, 167),
    "20250410-20250411": (11, 0),
    "20250702-20250704": (39, 33),
    "20250804-20250807": (155, 154),
}


def number(pattern, text):
    """The one number that stands before every match. No match means none."""
    [found] = {int(n) for n in re.findall(rf"(\d+) {pattern}", text)} or {0}
    return found


def counts(server, path):
    """Count in every place, require that they agree, and give changed, not shown, contradicted."""
    uri = server.open(path)
    listed = server.command("changedFiles", uri=uri)["files"]
    server.command("markViewed", uri=uri, path=listed[0]["path"])
    view = server.command("changedFiles", uri=uri)
    lens = server.ask("codeLens", uri)[0]["command"]["title"]
    hover, checked = server.hover(uri, 0), cli("check", path).out
    text, files = " ".join(cli("summary", path).out.split()), summary(path)["files"]
    [changed] = {
        *(len(listed), view["total"], len(files), number("files? (?:verif|contra)", lens)),
        *(number("changed files?:", said) for said in (hover, text)),
        number("left to view", lens) + view["viewed"],
    }
    [not_shown] = {
        *(sum(not file["shown"] for file in each) for each in (listed, files)),
        *(number("not shown", said) for said in (lens, hover, text)),
        number("changed and not shown", checked),
        number("changed files? that this diff does not show", checked),
    }
    [contradicted] = {
        *(sum(file["verdict"] == "contradicted" for file in each) for each in (listed, files)),
        *(number("contradicted", said) for said in (hover, text, checked)),
        number(r"of \d+ files? contradicted", lens),
    }
    assert view["viewed"] == 1
    return changed, not_shown, contradicted


@pytest.mark.parametrize("wheels", [False, pytest.param(True, marks=pytest.mark.network)])
@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples(server, tmp_path, name, wheels):
    for each in sample_wheels(name) if wheels else ():
        shutil.copy(each, tmp_path)
    path = shutil.copy(sample(name), tmp_path / "sample.diff")
    assert counts(server, path) == (*CHANGED_AND_NOT_SHOWN[name], 0)
    assert bool(summary(path)["evidence"]) == wheels
    symbols = server.ask("documentSymbol", path.as_uri())
    [groups] = [symbol["children"] for symbol in symbols if symbol["name"].startswith("RECORD")]
    outlined = {g["name"].replace("Moved", "renamed").lower(): len(g["children"]) for g in groups}
    assert outlined == Counter(file["status"] for file in summary(path)["files"])


def test_a_file_that_is_left_out_and_contradicted(server, tmp_path):
    old = wheel(tmp_path, {"demo/a.py": "1\n"})
    new = wheel(tmp_path, {"demo/a.py": "2\n"}, "1.1", tamper={"demo/a.py": "3\n"})
    title, _, rest = cli("diff", old, new).out.partition("demo/a.py\n")
    write(tmp_path, {"x.diff": title + rest[rest.index(RECORD.removesuffix("RECORD")) :]})
    assert counts(server, tmp_path / "x.diff") == (3, 1, 1)
    assert "Contradicted: demo/a.py (not shown)" in server.hover((tmp_path / "x.diff").as_uri(), 0)


def test_a_move_shown_as_a_new_file_leaves_out_its_removal(server, tmp_path):
    rows = ["-" + row("a.py", "x\n"), "+" + row("b.py", "x\n")]
    write(tmp_path, {"x.diff": package_diff({"b.py": hunk("+x")}, rows)})
    assert counts(server, tmp_path / "x.diff") == (3, 1, 0)


def test_byte_code_counts_in_a_release_and_not_in_an_environment(server, tmp_path):
    added = "+demo/__pycache__/a.cpython-312.pyc,,"
    write(tmp_path, {"x.diff": package_diff({}, [added])})
    assert counts(server, tmp_path / "x.diff") == (2, 1, 0)
    path = "lib/demo-1.0.dist-info/RECORD"
    analysis = analyse(f"--- a/{path}\n+++ b/{path}\n{hunk(' ' + row('a.py', ''), added)}\n")
    assert (len(analysis.changesets[0].files), analysis.tally.left_out) == (1, 0)
