"""An archive's file is open only while it is read."""

import os
import resource
import subprocess
from random import Random

import pytest

from hunkwise.settings import Limits
from hunkwise.sources.archives.archive_file import ArchiveFile
from hunkwise.sources.archives.opening import open_archive
from hunkwise.sources.files import SourceError
from support.builders import wheel
from support.bumps import Bump
from support.locks import release
from support.needs import HUNKWISE
from support.sdists import sdist

NOISE = Random(0).randbytes(300_000)


def test_any_range_is_read_exactly(tmp_path):
    (path := tmp_path / "f").write_bytes(NOISE)
    with path.open("rb") as stream:
        file, random = ArchiveFile(path, stream), Random(1)
    for _ in range(500):
        at = random.choice([65_535, 65_536, len(NOISE), random.randrange(len(NOISE))])
        size = random.choice([0, 1, 2, 65_536, random.randrange(200_000), 1 << 60])
        assert file.read(at, size) == NOISE[at : at + size]


@pytest.mark.parametrize("build", [wheel, sdist])
@pytest.mark.parametrize("change", ["deleted", "rewritten", "a pipe"])
def test_a_file_that_changed_is_not_read_nor_called_damaged(tmp_path, build, change):
    path = build(tmp_path, {"demo/noise": NOISE * 10})
    archive, status = open_archive(path, Limits()), path.stat()
    if change == "rewritten":
        path.write_bytes(path.read_bytes()[::-1])
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    else:
        path.unlink()
    if change == "a pipe":
        os.mkfifo(path)
    with pytest.raises(SourceError, match="has changed since it was opened"):
        archive.read("demo/noise")


def test_a_bump_needs_no_descriptor_for_each_package(tmp_path):
    bump = Bump(tmp_path)
    sides = (
        [release(wheel(bump.wheels, {f"p{n}.py": version}, version, f"p{n}")) for n in range(60)]
        for version in ("1", "2")
    )
    result = subprocess.run(
        [HUNKWISE, "check", bump.write(*map(bump.text, sides)), "--wheels", bump.wheels],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)),
    )
    assert (result.returncode, result.stderr) == (0, b"")
