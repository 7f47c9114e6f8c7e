"""The blocks of lines that differ between two files."""

import sys
from random import Random

import pytest

from hunkwise.changes.diff import line_diff
from support.git import edited, random_file


@pytest.mark.parametrize("way", ["compiled", "difflib", "split"])
def test_changed_blocks_turn_old_into_new(monkeypatch, way):
    if way == "difflib":
        monkeypatch.setitem(sys.modules, "rapidfuzz.distance", None)
    if way == "split":
        monkeypatch.setattr(line_diff, "_LARGEST_TABLE", 20)
    random = Random(1)
    for _ in range(300):
        content = random_file(random)
        old, new = content.split("\n"), edited(random, content).split("\n")
        result = list(old)
        for block in reversed(line_diff.changed_blocks(old, new)):
            result[block.old_start : block.old_end] = new[block.new_start : block.new_end]
        assert result == new


def test_a_new_function_is_one_block():
    old = ["def a():", "  pass", "", "def c():", "  pass"]
    new = [*old[:3], "def b():", "  x", "", "  pass", "", *old[3:]]
    assert line_diff.changed_blocks(old, new) == [(3, 3, 3, 8)]
