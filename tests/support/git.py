"""Real git as the oracle, and random trees for it to diff."""

import os
import subprocess

from support.builders import write
from support.needs import program

GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "test@example.invalid" for who in ("AUTHOR", "COMMITTER")},
}
NAMES = ["a.txt", "src/b.py", "with space.txt", "ñ.txt", 'quo"te', "tab\tname", "d/e/f", "b/a"]
AWKWARD = [
    "",
    " ",
    "-- ",
    "-",
    "-- a/x",
    "++ b/x",
    "@@ -1 +1 @@",
    "\\ x",
    "\tif",
    "é\f",
    "}",
    "cr\r",
]


def git(folder, *arguments, stdin=None, check=True):
    command = [program("git", "your system's package manager"), *map(str, arguments)]
    environment = os.environ | GIT_ENVIRONMENT | {"GIT_CEILING_DIRECTORIES": str(folder.parent)}
    return subprocess.run(
        command, cwd=folder, input=stdin, capture_output=True, check=check, env=environment
    )


def patch_accepts(folder, patch, *options):
    """Run GNU patch as quilt and dpkg-source do, with no fuzz. It changes the folder."""
    command = [program("patch", "your system's package manager"), "-p1", "-F0", "-f", *options]
    return not subprocess.run(command, cwd=folder, input=patch, capture_output=True).returncode


def commit(folder, files, message="Change things"):
    """Make the tree hold exactly these files."""
    folder.mkdir(exist_ok=True)
    if not (folder / ".git").exists():
        git(folder, "init", "-q")
    for path in read_tree(folder):
        (folder / path).unlink()
    write(folder, files)
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", message)


def read_tree(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _line(random):
    return random.choice(AWKWARD) if random.random() < 0.3 else f"line {random.randrange(60)}"


def _joined(random, lines):
    return "\n".join(lines) + ("\n" if lines and random.random() < 0.85 else "")


def random_file(random):
    return _joined(random, [_line(random) for _ in range(random.choice([0, 1, 3, 20, 50]))])


def edited(random, content):
    lines = content.removesuffix("\n").split("\n") if content else []
    for _ in range(random.randint(1, 5)):
        at = random.randint(0, len(lines))
        lines[at : at + random.randint(0, 2)] = [_line(random) for _ in range(random.randint(0, 2))]
    return _joined(random, lines)


def random_change(random):
    """An old and a new tree, with files edited, added, removed and renamed."""
    names = random.sample(NAMES, 5)
    old = {name: random_file(random) for name in names[:3]}
    new = {name: edited(random, content) for name, content in old.items()}
    if random.random() < 0.5:
        new[names[3]] = random_file(random)
    if random.random() < 0.4:
        moved = new.pop(names[0])
        new |= {names[4]: moved} if random.random() < 0.6 else {}
    return old, new
