"""The sample package diffs, and the published wheels that tests download."""

import itertools
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

from support.needs import ROOT, shared

DOWNLOADS = ROOT / ".tools" / "wheels"
SAMPLES = {
    # Sections, hunks, RECORD rows added, removed and modified, and changed files with no section.
    "20241222-20241223": (1, 13, 0, 0, 45, 45),
    "20250216-20250217": (3, 7, 43, 5, 121, 167),
    "20250410-20250411": (11, 66, 0, 0, 10, 0),
    "20250702-20250704": (6, 27, 4, 2, 34, 35),
    "20250804-20250807": (1, 15, 49, 41, 66, 156),
}


def sample(name):
    return shared(f"package-diffs/{name}.txt")


def published(name, version, *options):
    """pip downloads it, so that these tests do not depend on our own fetching."""
    pattern = f"{name.replace('-', '_')}-{version}-*.whl"
    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    with FileLock(DOWNLOADS / ".lock"), tempfile.TemporaryDirectory(dir=DOWNLOADS) as scratch:
        if not any(DOWNLOADS.glob(pattern)):
            pip = [sys.executable, "-m", "pip", "download", "-qq", "--no-deps", "-d", scratch]
            subprocess.run(
                [*pip, "--only-binary=:all:", f"{name}=={version}", *options], check=True
            )
            for path in Path(scratch).iterdir():
                path.rename(DOWNLOADS / path.name)
    return next(DOWNLOADS.glob(pattern))


def sample_wheels(name):
    return [published("skypilot-nightly", f"1.0.0.dev{day}") for day in name.split("-")]


def sample_copies(folder):
    """Each sample in a folder of its own, and in one with its wheels."""
    for name, with_wheels in itertools.product(SAMPLES, (False, True)):
        own = folder / f"{name}-{'wheels' if with_wheels else 'alone'}"
        own.mkdir()
        for wheel in sample_wheels(name) if with_wheels else ():
            shutil.copy(wheel, own)
        yield Path(shutil.copy(sample(name), own / f"{own.name}.diff")), with_wheels
