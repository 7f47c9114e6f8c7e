"""A safe fix does no harm. Seeded, with real git as the oracle."""

import os
from random import Random

import pytest

from hunkwise.text import from_bytes, to_bytes
from support.builders import write
from support.checks import findings, fixed, problems
from support.damage import code_change, damaged
from support.git import commit, git, random_change

pytestmark = pytest.mark.parametrize(
    "seed", range(int(os.environ.get("HUNKWISE_TEST_SEEDS", "25")))
)


def accepts(root, patch, option="--check"):
    return git(root, "apply", option, stdin=to_bytes(patch), check=False).returncode == 0


def is_clean(patch, **options):
    is_applied = any(found.code == "already-applied" for found in findings(patch, **options))
    return not problems(patch, **options) and not is_applied


def test_a_safe_fix_breaks_nothing_and_hides_nothing(seed, tmp_path):
    random = Random(seed)
    old, new = (code_change if seed % 3 else random_change)(random)
    # With no context anywhere, a patch is taken for one from -U0, which git needs to be told.
    old, new = old | {"0": "a\nb\nc\n"}, new | {"0": "a\nx\nc\n"}
    commit(tmp_path / "repo", old)
    commit(tmp_path / "repo", new)
    command = random.choice((["diff", "HEAD~"], ["format-patch", "-1", "--stdout"]))
    original = from_bytes(git(tmp_path / "repo", *command).stdout)
    root = write(tmp_path / "tree", old)
    for _ in range(6):
        patch, ways = damaged(random, original)
        for options, option in (({"root": root}, "--check"), ({}, "--numstat")):
            after = fixed(patch, **options)
            if after == patch:
                continue
            story = f"{ways} {options}\n{patch}\nbecame\n{after}"
            assert fixed(after, **options) == after, story
            assert accepts(root, after) or not accepts(root, patch), story
            assert accepts(root, after, option) or not is_clean(after, **options), story
