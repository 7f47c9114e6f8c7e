"""Environments for tests, and what checking them gives."""

import ensurepip
import hashlib
import json
import subprocess
from pathlib import Path

from support.builders import as_bytes, row, write
from support.checks import analyse, check

FILES = {"demo/__init__.py": "", "demo/a.py": "n = 6\n", "demo/data.txt": "d"}
SCRIPTS = {
    "INFO/entry_points.txt": "[console_scripts]\ndemo = demo:main\n",
    "DATA/scripts/tool": "#!python\nprint(1)\n",
    "DATA/data/share/demo.txt": "shared",
    "DATA/headers/demo.h": "",
    "DATA/purelib/single.py": "",
}
INFO = "demo-1.0.dist-info"
SITE = "lib/python3.11/site-packages"
LAUNCHER = """#!{}/bin/python
import sys
from demo import main
if __name__ == '__main__':
    sys.exit(main())
"""


def run(*command):
    subprocess.run([str(word) for word in command], check=True, capture_output=True)


def beyond_the_seeds(*arguments):
    """Some builds of Python patch the pip that they bundle, and leave its RECORD as it was.

    Such a finding is true, and is already true of the bundled wheel.
    """
    bundled = check(Path(ensurepip.__file__).parent).json
    known = {item["message"].replace(" in the wheel", "") for item in bundled}
    return [item["code"] for item in check(*arguments).json if item["message"] not in known]


def set_rows(site, rows):
    """Replace the rows of these paths. None drops one."""
    record = site / INFO / "RECORD"
    kept = [line for line in record.read_text().splitlines() if line.split(",")[0] not in rows]
    record.write_text("\n".join([*kept, *filter(None, rows.values()), ""]))


def forge(site, files):
    """Write files, and make RECORD agree with them."""
    write(site, files)
    set_rows(site, {path: row(path, content) for path, content in files.items()})


def conda_meta(env, files, unhashed=(), name="demo"):
    """Record files, by their paths from the environment's top, as conda does."""
    paths = [
        {"_path": path, "sha256_in_prefix": hashlib.sha256(as_bytes(content)).hexdigest()}
        for path, content in files.items()
    ]
    paths += [{"_path": path, "path_type": "unix_python_entry_point"} for path in unhashed]
    write(env, {f"conda-meta/{name}-1.0-0.json": json.dumps({"paths_data": {"paths": paths}})})


def tally(site, **settings):
    """How many of demo's files are verified, contradicted and not checked."""
    path = site / INFO / "RECORD"
    text = path.read_text() if path.exists() else ""
    return analyse(text, record=True, path=path, **settings).tally[:3]


def messages(result):
    return "\n".join(item["message"] for item in result.json)
