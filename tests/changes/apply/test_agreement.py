"""With a tree, a patch has no error or warning only if its tool accepts it, and if it is valid."""

import os
import shutil
from itertools import product
from random import Random

import pytest

from hunkwise.rules.engine import find_all
from hunkwise.settings import Settings
from hunkwise.text import from_bytes, to_bytes
from support.builders import write
from support.checks import analyse
from support.damage import code_change, damaged, damaged_header
from support.git import commit, edited, git, patch_accepts, random_change

SEEDS = int(os.environ.get("HUNKWISE_TEST_SEEDS", "12"))
DAMAGED_COPIES = 10
RARE_DAMAGE = [
    (118, "patch"),
    (282, "patch"),
    (452, "am"),
    (453, "patch"),
    (485, "am"),
    (486, "am"),
]


def make_history(random, repository, *, binary):
    """Two commits, at times with a link, a mode, CRLF and a binary file. Gives the old files."""
    old, new = random.choice([random_change, code_change])(random)
    extras = {
        "dos.txt": ("a\r\nb\r\nc\r\n", "a\r\nB\r\nc\r\n"),
        "same.sh": ("#!/bin/sh\n",) * 2,
        **({"x.bin": (b"\0old", b"\0new")} if binary else {}),
    }
    for path, contents in extras.items():
        if random.random() < 0.2:
            old[path], new[path] = contents
    links = random.choice([(None, None)] * 6 + [(None, "a"), ("a", "b"), ("a", None)])
    for files, link in zip((old, new), links, strict=True):
        (repository / "link").unlink(missing_ok=True)
        commit(repository, files)
        if link:
            (repository / "link").symlink_to(link)
        if files is new and "same.sh" in files:
            (repository / "same.sh").chmod(0o755)
        git(repository, "add", "-A")
        git(repository, "commit", "-q", "--amend", "--allow-empty", "--no-edit")
    return old


def accepts(tool, tree, patch):
    copy = shutil.copytree(tree, tree.with_name("copy"), symlinks=True)
    try:
        if tool == "patch":
            return patch_accepts(copy, patch)
        if tool == "am":  # These are the steps of git am, without its commit.
            git(copy, "mailsplit", f"-o{copy}", "-b", stdin=patch)
            mail = (copy / "0001").read_bytes()
            git(copy, "mailinfo", "message", "patch", stdin=mail)
            patch = (copy / "patch").read_bytes()
        return not git(copy, "apply", stdin=patch, check=False).returncode
    finally:
        shutil.rmtree(copy)


def objections(tool, tree, patch):
    """What says that the plain command will not do: a problem, a needed option, or "applied"."""
    folder = write(tree.with_name("patches"), {"series": "x.patch\n"} if tool == "patch" else {})
    analysis = analyse(patch, path=folder / "x.patch", root=tree)
    found = find_all(analysis, Settings())
    said = [f.message for f in found if f.severity.rank < 2 or f.code == "already-applied"]
    options = [option for each in analysis.applications.values() for option in each.options]
    return said, options or not analysis.document.sections


@pytest.mark.parametrize(
    ("seed", "tool"), sorted({*product(range(SEEDS), ["apply", "am", "patch"]), *RARE_DAMAGE})
)
def test_our_verdict_is_the_tools(tmp_path, seed, tool):
    random, repository, tree = Random(seed), tmp_path / "repository", tmp_path / "tree"
    repository.mkdir()
    old = make_history(random, repository, binary=tool != "patch")
    command = ["format-patch", "-1", "--stdout"] if tool == "am" else ["diff", "HEAD~", "HEAD"]
    context = f"-U{random.choice([3, 3, 3, 1])}"
    patch = from_bytes(git(repository, *command, "-M", "--binary", context).stdout)
    git(repository, "checkout", "-q", "HEAD~")
    shutil.copytree(repository, tree, symlinks=True, ignore=shutil.ignore_patterns(".git"))

    for _ in range(DAMAGED_COPIES):
        text, ways = random.choice([damaged, damaged_header, damaged_header])(random, patch)
        if not any(objections(tool, tree, text)):
            assert accepts(tool, tree, to_bytes(text)), (
                ways,
                write(tmp_path, {"x": to_bytes(text)}),
            )

    texts = {path: content for path, content in old.items() if isinstance(content, str)}
    for drift in (0, 0.2, 0.4, 0.6):
        write(
            tree, {p: edited(random, c) if random.random() < drift else c for p, c in texts.items()}
        )
        said, options = objections(tool, tree, patch)
        if not options:
            assert accepts(tool, tree, to_bytes(patch)) == (not said), (
                said,
                write(tmp_path, {"x": to_bytes(patch)}),
            )
