"""A real git diff passes `--repo --strict` or says what cannot be checked. No false one does."""

import os
import re
import shutil
from random import Random

import pytest

from hunkwise.text import from_bytes, to_bytes
from support.checks import check
from support.forgeries import Forger, misleads
from support.git import git
from support.histories import PATHS, random_history

SEEDS = int(os.environ.get("HUNKWISE_TEST_SEEDS", "8"))
FORGERIES = 25
COMMANDS = [
    "log -p -M --binary --no-merges",
    "log -p -C --find-copies-harder --stat --full-index --binary -U1 -m",
    "log -p --no-renames --oneline --no-prefix --first-parent --binary -U0",
    "log -p --cc --format=fuller",
    "format-patch --stdout --root --cover-letter -M HEAD",
    "format-patch --stdout --zero-commit --attach -3",
    "diff -M --binary HEAD~3 HEAD",
    "diff -R HEAD~1 HEAD",
    "log -p -C --binary --no-merges --stat=50 --summary --numstat --raw --compact-summary",
    "log -p --cc --stat --summary --binary",
    "log -p --oneline --stat --summary --binary --no-renames --first-parent",
    "log -p --oneline --numstat --raw --binary -m",
    "log -p --format=reference --stat --binary",
    "log -p -z --binary --log-size",
]
EXCUSES = r"is a merge|of a merge|binary file's content is not shown|it has no blob ids"

pytestmark = pytest.mark.parametrize("seed", range(SEEDS))


def judged(repository, text):
    (path := repository.with_name("x.diff")).write_bytes(to_bytes(text))
    return check(path, "--repo", repository, "--strict", "--ignore", "invisible-character")


def output(repository, command):
    return from_bytes(git(repository, *command.split()).stdout)


def test_a_real_diff_passes_or_says_why_not(tmp_path, seed):
    options = ["--object-format=sha256"] * (seed % 4 == 3)
    repository = random_history(Random(seed), tmp_path / "r", merge=True, options=options)
    for command in filter(lambda command: output(repository, command), COMMANDS):
        result = judged(repository, output(repository, command))
        assert all(re.search(EXCUSES, item["message"]) for item in result.json), command
        assert result.status == bool(result.json), (command, result.err)
        assert not result.json or command != COMMANDS[0]


def result_of(repository, parent, patch):
    """The tree that git makes of a patch on a commit, or None."""
    (repository / ".git/index.lock").unlink(missing_ok=True)  # Some forgeries crash git.
    git(repository, "read-tree", parent)
    refused = git(repository, "apply", "--cached", stdin=to_bytes(patch), check=False).returncode
    return None if refused else output(repository, "write-tree").strip()


def test_a_forged_or_shortened_commit_fails(tmp_path, seed):
    random = Random(seed)
    repository = random_history(random, tmp_path / "r", commits=3)
    command = random.choice(["show -M --binary", "format-patch -1 --stdout --no-signature"])
    true, tree = output(repository, command), output(repository, "rev-parse HEAD^{tree}").strip()
    head, opener, diff = true.partition("diff --git")
    for _ in range(FORGERIES if diff else 0):
        forged, ways = Forger(random, opener + diff, PATHS).forge()
        if result_of(repository, "HEAD~", forged) != tree or misleads(forged):
            assert judged(repository, head + forged).status, (ways, tmp_path / "x.diff")


def test_any_false_number_above_a_diff_fails(tmp_path, seed):
    random = Random(seed)
    repository = random_history(random, tmp_path / "r", commits=3)
    true = output(repository, "show -M -p --binary --stat --numstat --summary --raw")
    start, end = true.find("\n:"), true.find("\ndiff --git")
    numbers = list(re.compile(r"(?<=[\s:(])\d+(?=[\s%])").finditer(true, start, max(end, 0)))
    for number in random.sample(numbers, min(len(numbers), 10)):
        false = str(int(number[0]) + 1).zfill(len(number[0]))
        forged = true[: number.start()] + false + true[number.end() :]
        assert judged(repository, forged).status, (number, tmp_path / "x.diff")


def test_a_mailed_series_is_verified_without_its_commits(tmp_path, seed):
    random = Random(seed)
    repository = random_history(random, tmp_path / "r", commits=5)
    git(repository, "format-patch", "-4", "--no-renames", "-o", tmp_path / "mail")
    git(repository, "branch", "base", "HEAD~4")
    git(
        tmp_path,
        "clone",
        "-q",
        "--bare",
        "--no-local",
        "--single-branch",
        "-b",
        "base",
        "r",
        "base",
    )
    shutil.rmtree(repository)
    patches = [path for path in sorted((tmp_path / "mail").iterdir()) if path.stat().st_size]
    (tmp_path / "all.mbox").write_bytes(b"".join(path.read_bytes() for path in patches))
    for target in (tmp_path / "all.mbox", *patches[-1:]):
        result = check(target, "--repo", tmp_path / "base", "--ignore", "invisible-character")
        expected = r"does not have commit|it has no blob ids"
        assert result.status == 0, result.err
        assert [item for item in result.json if not re.search(expected, item["message"])] == []
