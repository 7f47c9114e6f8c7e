"""A diff of sdists is verified, contradicted or incomplete, as one of wheels is."""

import os
import subprocess
import tarfile
from random import Random

import pytest

from hunkwise.changes.analysis import Analysis
from hunkwise.ide import locations
from hunkwise.rules.engine import find_all
from hunkwise.settings import Limits, Settings
from hunkwise.sources.evidence import Evidence, FilePair
from hunkwise.sources.finder import Finder
from hunkwise.sources.watch import Watch
from hunkwise.syntax.document import Document
from hunkwise.text import from_bytes, to_bytes
from support import applier
from support.builders import wheel
from support.checks import analyse, check, cli, summary
from support.client import Refused
from support.forgeries import Forger, misleads
from support.git import git, random_change
from support.index import Index, forget_settings, running
from support.sdists import member, sdist, sdists, symlink

SEEDS = int(os.environ.get("HUNKWISE_TEST_SEEDS", "10"))
OLD = {"demo/a.py": "a = 1\n", "gone.txt": "gone\n", "tests/x-1.dist-info/METADATA": "a\n"}
NEW = {"demo/a.py": "a = 2\n", "new.txt": "new\n", "tests/x-1.dist-info/METADATA": "b\n"}


def saved(folder, diff):
    (folder / "x.diff").write_bytes(to_bytes(diff))
    return folder / "x.diff"


def strictly(folder, diff):
    return cli("check", saved(folder, diff), "--wheels", folder / "dist", "--strict")


def tool_diff(folder, paths, tool, names=("demo-1.0", "demo-1.1")):
    for path, name in zip(paths, names, strict=True):
        with tarfile.open(path) as tar:
            tar.extractall(folder / "out", filter="tar")
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / "out" / path.name.removesuffix(".tar.gz")).rename(folder / name)
    if tool == "git":
        return from_bytes(git(folder, "diff", "--no-index", *names, check=False).stdout)
    return from_bytes(
        subprocess.run(["diff", "-ruN", *names], cwd=folder, capture_output=True).stdout
    )


@pytest.mark.parametrize("tool", ["git", "diff"])
@pytest.mark.parametrize(
    "names", [("demo-1.0", "demo-1.1"), ("old", "new"), ("x/demo-1.0", "y/demo-1.1")]
)
def test_the_diffs_of_real_tools(tmp_path, tool, names):
    diff = tool_diff(tmp_path, sdists(tmp_path / "dist", OLD, NEW), tool, names)
    result = strictly(tmp_path, diff)
    assert result.status == 0, result.out + result.err
    result = strictly(tmp_path, diff.replace("+a = 2", "+a = 3"))
    assert result.status == 1 and "demo/a.py in the new sdist" in result.out
    sdist(tmp_path / "dist", NEW | {"demo/unseen.py": "x\n"}, "1.1")
    result = strictly(tmp_path, diff)
    assert result.status == 1 and "The sdists have 1 changed file that this diff" in result.out


@pytest.mark.parametrize("tool", ["git", "diff"])
def test_links_raise_no_false_alarm(tmp_path, tool):
    def links(top):
        return symlink(f"{top}/same", "demo/a.py") + symlink(f"{top}/folder", "demo")

    old = sdist(tmp_path / "dist", OLD, more=links("demo-1.0"))
    new = sdist(
        tmp_path / "dist", NEW, "1.1", more=links("demo-1.1") + symlink("demo-1.1/l", "same")
    )
    tally = analyse(tool_diff(tmp_path, [old, new], tool), wheels=tmp_path / "dist").tally
    assert (tally.contradicted, tally.left_out, tally.unchecked) == (0, 0, 1)


@pytest.mark.parametrize("style", ["package", "git"])
@pytest.mark.parametrize("seed", range(SEEDS // 3))
def test_only_a_diff_that_gives_the_new_sdist_passes(tmp_path, seed, style):
    random, sides = Random(seed), []
    change = random_change(random)
    pair = sdists(tmp_path / "dist", *change, executable=random.sample(sorted(change[0]), 1))
    for path in pair:
        with tarfile.open(path) as tar:
            sides.append(
                {m.name[9:]: applier.File(tar.extractfile(m).read(), m.mode == 0o755) for m in tar}
            )
    diff = from_bytes(cli("diff", *pair, "--style", style).data)
    assert applier.gives(to_bytes(diff), *sides)
    assert strictly(tmp_path, diff).status == 0, strictly(tmp_path, diff).out
    false = 0
    for _ in range(80):
        forged, ways = Forger(random, diff, sides[0] | sides[1]).forge()
        # A CR on the empty line below a path changes nothing, but the applier stops at it.
        plain = forged.replace("\n\r\n@@ ", "\n\n@@ ")
        if not applier.gives(to_bytes(plain), *sides) or misleads(forged):
            false += 1
            assert strictly(tmp_path, forged).status != 0, (ways, tmp_path / "x.diff")
    assert false > 30


def test_a_doubtful_sdist_verifies_nothing(tmp_path):
    old = sdist(tmp_path / "dist", OLD)
    new = sdist(tmp_path / "dist", NEW, "1.1", more=member("demo-1.1/demo/a.py", "a = 3\n"))
    diff = cli("diff", old, new).out
    assert analyse(diff, wheels=tmp_path / "dist").tally.verified == 0
    said = "In the new sdist: The sdist has more than one member named demo/a.py"
    assert said in strictly(tmp_path, diff).out


def test_a_title_is_held_to_the_format_that_it_names(tmp_path):
    sdists(tmp_path / "dist", OLD, OLD)
    diff = cli("diff", *sdists(tmp_path / "dist", OLD, NEW, suffix=".zip")).out
    assert diff.startswith("demo 1.0.zip → 1.1.zip\n") and strictly(tmp_path, diff).status == 0
    (tmp_path / "dist/demo-1.1.zip").unlink()
    result = strictly(tmp_path, diff)
    assert result.status == 2 and "no sdist of demo 1.1 is in" in result.err


def test_a_summary_names_both_sdists_and_no_wheel(tmp_path):
    pair = sdists(tmp_path, OLD, NEW)
    text = cli("summary", *pair).out.replace(str(tmp_path), "")
    assert "against both sdists: 5 verified" in text and "wheel" not in text and "error" not in text
    assert [origin["kind"] for origin in summary(*pair)["evidence"]] == ["sdist", "sdist"]


@pytest.mark.parametrize("suffix", [".tar.gz", ".zip"])
def test_an_sdist_alone_is_never_verified(tmp_path, suffix):
    result = check(sdist(tmp_path, OLD, suffix=suffix))
    assert result.status == 2 and "an sdist has no RECORD" in result.err


@pytest.mark.parametrize("style", ["package", "git"])
def test_a_wheel_against_an_sdist_is_refused(tmp_path, style):
    result = cli("diff", wheel(tmp_path, OLD), sdist(tmp_path, NEW, "1.1"), "--style", style)
    assert result.status == 2 and "name two wheels or two sdists" in result.err


def test_an_sdist_is_not_overwritten(tmp_path):
    old, new = sdists(tmp_path, OLD, NEW)
    before = new.read_bytes()
    assert cli("diff", old, new, "-o", new).status == 2 and new.read_bytes() == before


@pytest.mark.parametrize("with_wheels", [(), ("1.0",), ("1.1",), ("1.0", "1.1")])
def test_versions_mean_sdists_unless_both_have_wheels(tmp_path, monkeypatch, with_wheels):
    files = [
        *sdists(tmp_path / "all", OLD, NEW),
        *(wheel(tmp_path / "all", {}, v) for v in with_wheels),
    ]
    forget_settings(monkeypatch, tmp_path)
    with running(Index(files)) as index:
        monkeypatch.setenv("PIP_INDEX_URL", index.url)
        result = cli("diff", "demo==1.0", "demo==1.1")
        ending = "__py3-none-any.whl" if len(with_wheels) == 2 else ".tar.gz"
        assert result.out.startswith(f"demo 1.0{ending} → 1.1{ending}\n"), result.err
        assert cli("check", saved(tmp_path, result.out), "--fetch", "--strict").status == 0


@pytest.mark.parametrize("make", [wheel, sdist])
def test_the_diff_of_a_new_release_is_verified_and_complete(tmp_path, make):
    finder = Finder((), Limits(), Watch())
    files = {"demo/a.py": "a = 1\n", "demo/b.py": "a = 1\n", "demo/empty": "", "demo/x.bin": "\0"}
    view = locations.complete_diff(FilePair.of_new(finder.open(make(tmp_path / "dist", files))))
    pair = FilePair(*map(finder.open, view.wheels))
    analysis = Analysis(Document.of(view.content()), Evidence(made_from=pair))
    assert {found.code for found in find_all(analysis, Settings())} == {"top-level-added"}
    assert (analysis.tally.contradicted, analysis.tally.left_out) == (0, 0)
    assert [origin.location for origin in analysis.origins] == [pair.new.location]
    path = saved(tmp_path, view.content().replace("+a = 1", "+a = 2"))
    assert "context-mismatch" in check(path, "--wheels", tmp_path / "dist").codes


@pytest.mark.parametrize("names", [None, ("demo-1.0", "demo-1.1"), ("old", "new")])
def test_what_is_not_checked_names_sdists(tmp_path, monkeypatch, names):
    pair = sdists(tmp_path / "dist", OLD, NEW)
    diff = tool_diff(tmp_path, pair, "git", names) if names else cli("diff", *pair).out
    assert "so the sdists do not vouch" in strictly(tmp_path, f"{diff}\n\nProse\n+evil\n").out
    pair[1].unlink()
    assert "Not checked against the sdists: no sdist of" in strictly(tmp_path, diff).out
    assert "the sdists are not available" in cli("check", tmp_path / "x.diff", "--strict").out
    (tmp_path / "pyproject.toml").write_text('[tool.hunkwise]\nwheels = "dist"\n')
    monkeypatch.chdir(tmp_path)
    assert "going on without the sdists: no sdist of" in cli("summary", "x.diff").err


def test_an_editor_names_the_sdists_that_it_lacks(tmp_path, server):
    pair = sdists(tmp_path / "elsewhere", OLD, NEW)
    uri = server.open(saved(tmp_path, cli("diff", *pair).out))
    assert "the sdists are not available" in server.hover(uri, 2)
    with pytest.raises(Refused, match="The sdists are not available"):
        server.command("completeDiff", uri=uri)
