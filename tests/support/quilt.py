"""Real quilt, and a series with one conflict."""

import os
import subprocess

from support.builders import write
from support.needs import program

HEADER = "Description: Wait longer\nForwarded: no\n\n--- a/client.py\n+++ b/client.py\n"
_FILLER = "".join(f"LIMIT_{number} = {number}\n" for number in range(9))
UPSTREAM = f"import os\n\ndef connect():\n    timeout = 20\n    return timeout\n\n{_FILLER}"
RESOLVED = UPSTREAM.replace("= 20", "= 60").replace("LIMIT_7 = 7", "LIMIT_7 = 70")
CONFLICT = (
    f"{HEADER}@@ -3,3 +3,3 @@\n def connect():\n-    timeout = 10\n+    timeout = 60\n"
    "     return timeout\n@@ -13,3 +13,3 @@\n LIMIT_6 = 6\n-LIMIT_7 = 7\n+LIMIT_7 = 70\n"
    " LIMIT_8 = 8\n"
)
_NOTES = "--- a/notes\n+++ b/notes\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n"


def conflicting_series(root):
    return write(
        root,
        {
            "client.py": UPSTREAM,
            "notes": "new\none\ntwo\nthree\n",
            "patches/series": "notes.patch\ntimeout.patch\n",
            "patches/notes.patch": _NOTES,
            "patches/timeout.patch": CONFLICT,
        },
    )


def quilt(root, *arguments):
    command = [program("quilt", "apt-get install quilt"), "--quiltrc", "-", *arguments]
    env = os.environ | {"QUILT_PATCH_OPTS": "-F0", "QUILT_PATCHES": "patches", "LC_ALL": "C"}
    return subprocess.run(command, cwd=root, env=env, capture_output=True, text=True, check=False)


def expect_carried(root):
    """quilt pushes the whole series to the resolved file, and the patch has kept its header."""
    pushed = quilt(root, "push", "-a")
    assert pushed.returncode == 0, pushed.stdout + pushed.stderr
    assert (root / "client.py").read_text() == RESOLVED
    assert (root / "patches/timeout.patch").read_text().startswith(f"{HEADER}@@")
