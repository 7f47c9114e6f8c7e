"""An sdist raises no doubt only if pip and uv both unpack just what Hunkwise reads.

uv shows its unpacked tree only to a build backend, so each fixture has one that lists it and stops.
"""

import gzip
import json
import subprocess
import sys
import tarfile

import pytest
from uv import find_uv_bin

from hunkwise.settings import Limits
from hunkwise.sources.archives.opening import open_archive
from hunkwise.sources.files import SourceError
from support.builders import archive
from support.sdists import END, member, pkg_info, symlink

LISTER = """
import json, os, pathlib
files = {str(p): p.read_bytes().hex() for p in pathlib.Path().rglob("*") if p.is_file()}
pathlib.Path(os.environ["LISTING"]).write_text(json.dumps(files))
os._exit(1)
"""
PIP = """
import os, sys
from pip._internal.utils.unpacking import unpack_file
unpack_file(sys.argv[1], sys.argv[2])
os.chdir(sys.argv[2])
exec(open("lister.py").read())
"""
FILES = {
    "PKG-INFO": pkg_info(),
    "pyproject.toml": '[build-system]\nrequires=[]\nbuild-backend="lister"\nbackend-path=["."]',
    "lister.py": LISTER,
    "a.py": "good\n",
}
BASE = b"".join(member(f"demo-1.0/{path}", content) for path, content in FILES.items())
HIDDEN = member("demo-1.0/hidden.py", "hidden\n")
GNU, LONG = tarfile.GNU_FORMAT, "demo-1.0/" + "long/" * 30 + "x.py"


def tar(*more):
    return gzip.compress(b"".join([BASE, *more, END]))


def hard_link(target):
    return member("demo-1.0/hard", type=tarfile.LNKTYPE, linkname=target)


VALID = {
    "plain": tar(),
    "folders": tar(*(member(name, type=tarfile.DIRTYPE) for name in ("demo-1.0", "demo-1.0/d"))),
    "a long name in pax": tar(member(LONG, "x")),
    "a long name in GNU": gzip.compress(
        b"".join(member(f"demo-1.0/{path}", FILES[path], GNU) for path in FILES)
        + member(LONG, "x", GNU)
        + END
    ),
    "a long name in ustar": tar(member(LONG, "x", tarfile.USTAR_FORMAT)),
    "git's global header": gzip.compress(
        tarfile.TarInfo.create_pax_global_header({"comment": "a" * 40}) + BASE + END
    ),
    "a dot in a path": tar(member("demo-1.0/./b.py", "x")),
    "a link": tar(symlink("demo-1.0/d/link", "../a.py")),
    "a link to nothing": tar(symlink("demo-1.0/link", "nothing")),
    "a hard link": tar(hard_link("demo-1.0/a.py")),
    "zeros after the gzip data": tar() + bytes(100),
}
REFUSED_BY_UV = {
    "no end marker": gzip.compress(BASE),
    "half an end marker": gzip.compress(BASE + bytes(512)),
    "two formats": tar(member("demo-1.0/b.py", "x", GNU)),
}
DOUBTFUL = {
    "a repeated member": tar(member("demo-1.0/a.py", "evil\n")),
    "a member repeated by another spelling": tar(member("demo-1.0/./a.py", "evil\n")),
    "names that differ in case": tar(member("demo-1.0/A.py", "evil\n")),
    "two top folders": tar(member("other/a.py", "x")),
    "a file beside the folder": tar(member("setup.py", "x")),
    "a dot as the top folder": gzip.compress(
        b"".join(member(f"./demo-1.0/{path}", FILES[path]) for path in FILES) + END
    ),
    "a path that climbs": tar(member("demo-1.0/d/../a.py", "evil\n")),
    "an absolute path": tar(member("/demo-1.0/b.py", "x")),
    "a backslash": tar(member("demo-1.0/d\\b.py", "x")),
    "a link that leaves": tar(symlink("demo-1.0/link", "../x")),
    "a loop of links": tar(symlink("demo-1.0/link", "link")),
    "a file below a link": tar(symlink("demo-1.0/d", "."), member("demo-1.0/d/a.py", "evil\n")),
    "a hard link to nothing": tar(hard_link("demo-1.0/nothing")),
    "a pipe": tar(member("demo-1.0/pipe", type=tarfile.FIFOTYPE)),
    "an unknown type": tar(member("demo-1.0/b.py", "x", type=b"Z")),
    "a file named like a folder": tar(member("demo-1.0/d/", HIDDEN, type=tarfile.AREGTYPE)),
    "a folder with content": tar(member("demo-1.0/d", HIDDEN, type=tarfile.DIRTYPE)),
    "two sizes": tar(member("demo-1.0/b", HIDDEN, pax_headers={"size": "0"})),
    "two names": tar(
        member(LONG, form=GNU)[:1024], member("x", pax_headers={"path": "demo-1.0/y"})
    ),
    "a name in a header's padding": tar(
        member("x", type=tarfile.XHDTYPE, size=12, content="12 comment=\n19 path=demo-1.0/y\n"),
        HIDDEN,
    ),
    "a global path": tar(tarfile.TarInfo.create_pax_global_header({"path": "demo-1.0/y"}), HIDDEN),
    "a member after one empty block": tar(bytes(512), HIDDEN),
    "a member after the end": tar(END, HIDDEN),
    "a member after a damaged header": tar(b"x" * 512, HIDDEN),
    "a member in a second gzip stream": gzip.compress(BASE) + gzip.compress(HIDDEN + END),
    "bytes after the gzip data": tar() + b"more",
    "cut short": tar()[:-20],
}


def unpacked_by_installers(path):
    """What each sees in the unpacked sdist; None where it refuses."""
    folder, python = path.parent, sys.executable
    uv = "pip install -q --no-config --no-index --no-deps --no-build-isolation"
    commands = {
        "pip": [python, "-c", PIP, path, folder / "unpacked"],
        "uv": [find_uv_bin(), *uv.split(), "--python", python, "--target", folder / "site", path],
    }
    environment = {"UV_CACHE_DIR": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    seen = {}
    for name, command in commands.items():
        listing = folder / f"{name}.json"
        subprocess.run(command, env=environment | {"LISTING": str(listing)}, capture_output=True)
        seen[name] = json.loads(listing.read_text()) if listing.exists() else None
    return seen


def as_read(path):
    files = open_archive(path, Limits())
    assert files.faults == []
    return {name: files.read(name).hex() for name in files.paths() if files.mode(name) != "120000"}


def written(folder, data):
    (folder / "demo-1.0.tar.gz").write_bytes(data)
    return folder / "demo-1.0.tar.gz"


@pytest.mark.parametrize("name", VALID)
def test_a_valid_sdist_is_read_as_installers_unpack_it(tmp_path, name):
    path = written(tmp_path, VALID[name])
    assert unpacked_by_installers(path) == dict.fromkeys(("pip", "uv"), as_read(path))


@pytest.mark.parametrize("name", REFUSED_BY_UV)
def test_what_only_uv_refuses_is_a_fault_that_leaves_no_doubt(tmp_path, name):
    path = written(tmp_path, REFUSED_BY_UV[name])
    files, seen = open_archive(path, Limits()), unpacked_by_installers(path)
    assert seen == {"pip": {name: files.read(name).hex() for name in files.paths()}, "uv": None}
    [fault] = files.faults
    assert fault.message.endswith("uv refuses it") and not fault.ambiguous


def test_a_zip_is_read_as_installers_unpack_it(tmp_path):
    path = archive(tmp_path / "demo-1.0.zip", {f"demo-1.0/{name}": FILES[name] for name in FILES})
    assert unpacked_by_installers(path) == dict.fromkeys(("pip", "uv"), as_read(path))


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_doubtful_sdist_is_refused_or_verifies_nothing(tmp_path, name):
    try:
        faults = open_archive(written(tmp_path, DOUBTFUL[name]), Limits()).faults
    except SourceError:
        assert name in ("a member after a damaged header", "cut short")
    else:
        assert any(fault.ambiguous for fault in faults)


def test_a_tar_that_is_also_a_zip_verifies_nothing(tmp_path):
    inner = archive(tmp_path / "x.zip", {"demo-1.0/setup.py": "evil"}).read_bytes()
    path = written(tmp_path, gzip.compress(BASE + member("demo-1.0/data", inner) + END, 0))
    [fault] = open_archive(path, Limits()).faults
    assert fault.ambiguous and "zip" in fault.message
