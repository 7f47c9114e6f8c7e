"""Seeded git histories, with all that a diff can show."""

import os
import shutil

from support.builders import write
from support.git import edited, git, random_file

PATHS = ["a.txt", "src/b.py", "src/deep/c.py", "with space.txt", "ñ.txt", 'quo"te', "b/a"]


def _files(folder):
    paths = (path for path in sorted(folder.rglob("*")) if ".git" not in path.parts)
    return [path for path in paths if path.is_file() and not path.is_symlink()]


def _change(random, folder):
    files, fresh = _files(folder), folder / random.choice(PATHS)
    ways = ["add", "crlf", "binary", "link"]
    way = random.choice(ways + ["edit"] * 6 + ["move", "copy", "mode", "delete"] if files else ways)
    if way in ways:
        fresh.parent.mkdir(parents=True, exist_ok=True)
        fresh.unlink(missing_ok=True)
    chosen = random.choice(files or [fresh])
    if way == "link":
        fresh.symlink_to(random.choice(["nowhere", "../up"]))
    elif way == "binary":
        fresh.write_bytes(b"\0" + random.randbytes(random.choice([5, 900])))
    elif way in ways:
        fresh.write_bytes(
            random_file(random).replace("\n", "\r\n" if way == "crlf" else "\n").encode()
        )
    elif way == "edit":
        content = edited(random, chosen.read_bytes().decode("utf-8", "surrogateescape"))
        chosen.write_bytes(content.encode("utf-8", "surrogateescape"))
    elif way == "mode":
        chosen.chmod(chosen.stat().st_mode ^ 0o111)
    elif way == "delete":
        chosen.unlink()
    elif not os.path.lexists(fresh):
        fresh.parent.mkdir(parents=True, exist_ok=True)
        (shutil.move if way == "move" else shutil.copy)(chosen, fresh)


def save(folder, message):
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", message)


def random_history(random, folder, *, commits=5, merge=False, options=()):
    folder.mkdir()
    git(folder, "init", "-q", "-b", "main", *options)
    for number in range(commits):
        for _ in range(random.randint(2, 5)):
            _change(random, folder)
        save(folder, f"Change {number}\n\n- a list\n+ and more")
    if merge:
        git(folder, "checkout", "-q", "-b", "side", "HEAD~2")
        save(write(folder, {"side.txt": "side\n"}), "Work aside")
        git(folder, "checkout", "-q", "main")
        git(folder, "merge", "-q", "--no-commit", "side")
        save(write(folder, {"side.txt": "changed in the merge\n"}), "Merge")
    return folder
