"""Starts the bundled server. Run with -I -S, it sees only the bundle and the standard library."""

import runpy
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent / "libs"))
sys.argv[1:] = ["serve", "--stdio"]
runpy.run_module("hunkwise", run_name="__main__")
