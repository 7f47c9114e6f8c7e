"""What a test may need beyond Python. Without it a test skips, except in CI, where it fails."""

import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
SHARED = ROOT.parent / "shared"
VSIX = ROOT / "client-vscode" / "hunkwise.vsix"
HUNKWISE = shutil.which("hunkwise", path=Path(sys.executable).parent)
IN_CI = os.environ.get("CI") == "true"


def missing(reason):
    (pytest.fail if IN_CI else pytest.skip)(reason)


def program(name, how_to_get):
    return shutil.which(name) or missing(f"{name} is not on PATH; get it with: {how_to_get}")


def shared(relative):
    """A sample file. They are other people's text, so they are read in place."""
    if not (SHARED / relative).exists():
        missing(f"../shared/{relative} is absent")
    return SHARED / relative


def packaged():
    if not VSIX.exists():
        missing("there is no .vsix; build it with: cd client-vscode && npm ci && npm run package")
    return VSIX


def interruptible():
    """For `preexec_fn`. A background job passes on that it ignores Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
