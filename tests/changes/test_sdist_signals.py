"""What an upgrade of sdists, or a release with nothing before it, tells a reviewer."""

import pytest

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.diff import writer
from hunkwise.settings import Limits
from hunkwise.sources.evidence import Evidence, FilePair
from hunkwise.sources.files import no_progress
from hunkwise.sources.finder import Finder
from hunkwise.sources.watch import Watch
from hunkwise.syntax.document import Document
from support.builders import wheel, write
from support.checks import analyse, cli, summary
from support.sdists import pkg_info, sdist, sdists, symlink

FINDER = Finder((), Limits(), Watch())
SETUP = 'from setuptools import setup\nsetup(\n    version="1.0",\n    requires=["a>=1.0"],\n)\n'
CALL = "import os\nos.system('make')\n"


def pair_of(paths):
    return FilePair(*map(FINDER.open, paths))


def messages(analysis):
    return [signal.message for signal in analysis.signals]


def signals(paths):
    """They must be the same for two sdists as for their complete diff."""
    pair = pair_of(paths)
    found = messages(Analysis.of_wheels(pair, no_progress))
    diff = Document.of("".join(writer.package_diff(pair)))
    assert messages(Analysis(diff, Evidence(made_from=pair))) == found
    return found


def build_system(backend="setuptools.build_meta", requires='"setuptools"', more=""):
    return f'[build-system]\nrequires = [{requires}]\nbuild-backend = "{backend}"\n{more}'


def test_a_new_version_number_alone_is_no_signal(tmp_path):
    old = {"setup.py": SETUP, "meson.build": "project('demo', version: '1.0')\n"}
    new = {path: text.replace("1.0", "1.1", 1) for path, text in old.items()}
    assert signals(sdists(tmp_path, old, new)) == []


def test_the_same_number_elsewhere_in_setup_py_is_a_signal(tmp_path):
    paths = sdists(tmp_path, {"setup.py": SETUP}, {"setup.py": SETUP.replace("1.0", "1.1")})
    assert signals(paths) == ["Changed build script: setup.py, runs on install"]


def test_code_in_setup_py_runs_on_install_and_is_read_first(tmp_path):
    new = {"setup.py": SETUP + CALL, "demo/big.py": "import os\ndef f():\n os.system('x')\n" * 50}
    analysis = Analysis.of_wheels(pair_of(sdists(tmp_path, {"setup.py": SETUP}, new)), no_progress)
    said = "New call that starts a process: os.system at setup.py:7, runs on install"
    assert said in messages(analysis)
    assert analysis.parts[0].entries[0].change.path == "setup.py"


@pytest.mark.parametrize(
    ("path", "others", "role"),
    [
        *((name, {}, "build script") for name in ("hatch_build.py", "pdm_build.py", "build.rs")),
        *((name, {}, "build script") for name in ("meson.build", "src/CMakeLists.txt", "x.cmake")),
        ("build.py", {"pyproject.toml": '[tool.poetry]\nbuild = "build.py"'}, "build script"),
        ("b/x.py", {"pyproject.toml": '[tool.poetry.build]\nscript = "./b/x.py"'}, "build script"),
        (
            "tests/x.py",
            {"pyproject.toml": '[tool.hatch.build.hooks.custom]\npath = "tests/x.py"'},
            "build script",
        ),
        ("ext.py", {"setup.cfg": "[options]\ncmdclass =\n  build = ext.Build\n"}, "build script"),
        (
            "own.py",
            {"pyproject.toml": build_system("own", more='backend-path=["."]')},
            "build backend",
        ),
        ("docs/x.py", {"setup.py": "from docs import y, x as z\n"}, "module that setup.py imports"),
        ("build.py", {}, None),
        ("tests/CMakeLists.txt", {}, None),
        ("demo/setup.py", {}, None),
    ],
)
def test_files_that_a_build_runs(tmp_path, path, others, role):
    found = signals(sdists(tmp_path, {**others, path: "a\n"}, {**others, path: "b\n"}))
    assert found == ([f"Changed {role}: {path}, runs on install"] if role else [])


def test_a_change_behind_a_linked_setup_py_is_seen(tmp_path):
    paths = [
        sdist(tmp_path, {"docs/a.txt": text}, v, more=symlink(f"demo-{v}/setup.py", "docs/a.txt"))
        for v, text in (("1.0", "pass\n"), ("1.1", CALL))
    ]
    assert signals(paths)[1].endswith("os.system at setup.py:2, runs on install")


def test_many_scripts_of_one_name_are_counted(tmp_path):
    found = signals(sdists(tmp_path, {}, {f"vendor/{n}/build.rs": f"{n}" for n in range(9)}))
    assert len(found) == 3 and found[-1].endswith("(and 6 more like it)")


def test_build_settings_give_both_values_and_their_line(tmp_path):
    new = build_system("own", '"setuptools", "extra"', 'backend-path = ["b"]\n')
    paths = sdists(
        tmp_path, {"pyproject.toml": build_system()}, {"pyproject.toml": new, "b/x": "x"}
    )
    assert signals(paths) == [
        "New file in the build backend's path: b/x, may run on install",
        "Build backend: setuptools.build_meta → own",
        "Build requirements: setuptools → setuptools, extra",
        "Build backend's path in the sdist: none → b",
    ]
    alone = analyse("".join(writer.package_diff(pair_of(paths))))
    assert [(s.message, s.line, alone.text.content(s.span.line)[:9]) for s in alone.signals] == [
        ("Build requirements: setuptools → setuptools, extra", 2, "+requires"),
        ("Build backend: setuptools.build_meta → own", 3, "+build-ba"),
        ("Build backend's path in the sdist: unknown → b", 4, "+backend-"),
    ]


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        (
            "pyproject.toml",
            build_system("b", '"a>=1", "b"'),
            build_system("b", '"b","a >= 1"'),
            None,
        ),
        ("pyproject.toml", build_system(), build_system(more="[tool.ruff]\nfix = true\n"), None),
        ("pyproject.toml", "", "[tool.hatch.build.hooks.custom]\n", "Build hook tool.hatch"),
        ("pyproject.toml", build_system(), "[build-system", "pyproject.toml cannot be parsed"),
        ("setup.cfg", "", "[options]\nsetup_requires = x\n", "Build requirements (setup_requires)"),
        (
            "setup.cfg",
            "",
            "[options]\ncmdclass = a = b.C\n",
            "Build hook options.cmdclass: none → a",
        ),
        ("setup.cfg", "", "[egg_info]\ntag_date = 0\n", None),
    ],
)
def test_only_settings_that_run_code_count(tmp_path, name, old, new, expected):
    found = signals(sdists(tmp_path, {name: old}, {name: new}))
    assert [text[: len(expected or "")] for text in found] == [expected] * bool(expected)


def test_metadata_comes_from_the_top_pkg_info(tmp_path):
    old = sdist(tmp_path, {}, metadata="License: MIT\nRequires-Python: >=3.9\n")
    metadata = "License: GPL-3.0\nRequires-Python: >=3.11\nRequires-Dist: extra\n"
    new = sdist(tmp_path, {"data/PKG-INFO": "Requires-Dist: other\n"}, "1.1", metadata=metadata)
    assert signals([old, new]) == [
        *("New dependency: extra", "Python requirement: >=3.9 → >=3.11", "Licence: MIT → GPL-3.0")
    ]


def test_another_backend_stating_the_same_is_no_change(tmp_path):
    egg = {
        "demo.egg-info/requires.txt": "idna>=2\n\n[socks]\npysocks\n",
        "demo.egg-info/entry_points.txt": "[console_scripts]\ndemo = demo:main\n",
    }
    metadata = 'Requires-Dist: idna>=2\nRequires-Dist: pysocks; extra == "socks"\n'
    files = {"pyproject.toml": '[project.scripts]\ndemo = "demo:main"\npip = "demo:other"\n'}
    paths = sdist(tmp_path, egg), sdist(tmp_path, files, "1.1", metadata=metadata)
    assert signals(paths) == ["Entry point added: pip (console_scripts) = demo:other"]


def project(*dependencies, more=""):
    return f"[project]\ndependencies = {list(dependencies)}\n{more}"


@pytest.mark.parametrize(
    ("path", "old", "new", "metadata"),
    [
        ("demo.egg-info/requires.txt", "a\n", "a\nb\n", ""),
        ("lib3/Demo.egg-info/requires.txt", "a\n", "a\nb\n", ""),
        ("demo.egg-info/requires.txt", "a\n", "a\nb\n", "\nRequires-Dist: quoted\n"),
        ("pyproject.toml", project("a"), project("a", "b"), ""),
    ],
)
def test_a_dependency_that_pkg_info_leaves_out(tmp_path, path, old, new, metadata):
    same = {"setup.py": "", "a.egg-info/requires.txt": "other\n"}
    paths = sdists(tmp_path / "s", same | {path: old}, same | {path: new}, metadata=metadata)
    report = summary(*paths)
    assert [(s["message"], s["path"]) for s in report["signals"]] == [("New dependency: b", path)]
    assert report["unknown"] == []
    diff = write(tmp_path, {"up.diff": cli("diff", *paths).data}) / "up.diff"
    assert summary(diff)["unknown"] == [
        f"Without the sdists, dependencies and entry points are not read from {path}"
    ]


def test_extras_mean_the_same_in_each_file(tmp_path):
    egg = {"demo.egg-info/requires.txt": 'a\n\n[x:os_name == "nt" or os_name == "java"]\nb\n'}
    more = """optional-dependencies.x = ["b; os_name=='nt' or os_name=='java'", "c"]"""
    paths = sdists(tmp_path, egg, {"pyproject.toml": project("a", more=more)})
    assert signals(paths) == ["New dependency: c (extra x)"]


def test_two_sdists_with_one_pkg_info_may_differ_in_dependencies(tmp_path):
    paths = [sdist(tmp_path / name, {"pyproject.toml": project(name)}) for name in "ab"]
    assert messages(Analysis.of_wheels(pair_of(paths), no_progress)) == [
        *("Dependency removed: a", "New dependency: b")
    ]


@pytest.mark.parametrize(
    ("files", "is_known"),
    [
        ({"setup.py": ""}, False),
        ({"setup.cfg": "[options]\ninstall_requires = a\n"}, False),
        ({"pyproject.toml": '[project]\ndynamic = ["dependencies"]\n'}, False),
        ({"setup.py": "", "demo.egg-info/PKG-INFO": ""}, True),
        ({"setup.py": "", "PKG-INFO": pkg_info("1.1").replace("2.1", "2.4")}, True),
        ({"setup.py": "", "pyproject.toml": "[project]\n"}, True),
    ],
)
def test_silence_removes_a_dependency_only_where_it_means_none(tmp_path, files, is_known):
    report = summary(
        sdist(tmp_path, {}, metadata="Requires-Dist: a\n"), sdist(tmp_path, files, "1.1")
    )
    assert ("Dependency removed: a" in [s["message"] for s in report["signals"]]) == is_known
    unknown = "Dependencies were not checked: only a build tells those of the new sdist"
    assert report["unknown"] == [unknown] * (not is_known)


def test_names_are_followed_into_a_src_folder(tmp_path):
    old = {"demo/__init__.py": "def kept(): ...\ndef gone(): ...\n", "tools/a.py": "def f(): ...\n"}
    new = {"src/demo/__init__.py": "def kept(): ...\n", "src/other.py": "", "noxfile.py": ""}
    assert signals(sdists(tmp_path, old, new | {"src/x.pth": "x\n"})) == [
        "New start-up hook, read whenever Python starts: src/x.pth",
        "New top-level import name: other",
        "Removes 1 public name: demo.gone",
    ]


def test_tests_and_docs_are_not_read_and_that_is_said(tmp_path):
    new = {"tests/__init__.py": CALL, "docs/conf.py": CALL}
    analysis = Analysis.of_wheels(pair_of(sdists(tmp_path, {}, new)), no_progress)
    assert analysis.signals == []
    assert list(analysis.behaviour(analysis.changesets[0]).unknowns) == [
        "Not read for signals: 2 changed Python files in the sdist's tests, docs and examples"
    ]


@pytest.mark.parametrize(
    ("make", "title"), [(wheel, "1.0__py3-none-any.whl (new)"), (sdist, "1.0.tar.gz (new)")]
)
def test_a_new_release_says_what_it_has_and_not_what_changed(tmp_path, make, title):
    metadata = (
        "License: MIT\nAuthor-email: a@b.invalid\nRequires-Python: >=3\nRequires-Dist: idna\n"
    )
    path = make(tmp_path, {"demo/__init__.py": CALL}, metadata=metadata)
    pair = FilePair.of_new(FINDER.open(path))
    assert pair.is_new and [origin.location for origin in pair.origins] == [path]
    assert (writer.title(pair), str(writer.upgrade_of(pair))) == (f"demo {title}", "demo 1.0 (new)")
    assert signals([side.location for side in pair]) == [
        "New dependency: idna",
        "New top-level import name: demo",
        "New call that starts a process: os.system at demo/__init__.py:2, runs on import",
    ]
    [changes] = Analysis.of_wheels(pair, no_progress).changesets
    assert {change.status for change in changes.files} == {"added"}
