"""The blocks of lines that differ between two files."""

from random import Random

import pytest

from hunkwise.changes.diff import comparison, line_diff, subsequence, writer
from hunkwise.ide.locations import file_diff
from hunkwise.lsp.views import Views
from hunkwise.settings import Limits
from hunkwise.sources.archives.wheel import Wheel
from hunkwise.sources.evidence import FilePair
from support.builders import wheels
from support.git import edited, random_file


def changes(old, new):
    """Check that the blocks turn old into new, and count their lines."""
    blocks, result, at = line_diff.changed_blocks(old, new), [], 0
    for block in blocks:
        result += old[at : block.old_start]
        assert len(result) == block.new_start
        result += new[block.new_start : block.new_end]
        at = block.old_end
    assert result + old[at:] == new
    return sum(b.old_end - b.old_start + b.new_end - b.new_start for b in blocks)


def fewest_changes(old, new):
    row = [0] * (len(new) + 1)
    for item in old:
        above, row = row, [0]
        for at, other in enumerate(new):
            row.append(above[at] + 1 if item == other else max(above[at + 1], row[at]))
    return len(old) + len(new) - 2 * row[-1]


def small_pairs():
    random = Random(1)
    for _ in range(300):
        content = random_file(random)
        yield content.split("\n"), edited(random, content).split("\n")
        kinds = range(random.choice([2, 5, 40]))
        sides = [random.choices(kinds, k=random.randrange(70)) for _ in range(2)]
        yield sides
        yield sorted(sides[0]), sorted(sides[1], reverse=True)


def test_small_files_get_the_shortest_diff():
    for old, new in small_pairs():
        assert changes(old, new) == fewest_changes(old, new)


def test_files_that_are_cut_up_get_a_true_diff(monkeypatch):
    for name, value in {"_LARGEST_TABLE": 20, "_PIECE": 4, "_RUN": 3, "_FARTHEST_SKIP": 9}.items():
        monkeypatch.setattr(subsequence, name, value)
    for old, new in small_pairs():
        assert changes(old, new) >= fewest_changes(old, new)


def large_pair(shape, size):
    random = Random(2)
    unique, bits = list(range(size)), random.choices("ab", k=size)
    third, half = size // 3, size // 2
    return {
        "every third": (unique, [-n if n % 3 else n for n in unique]),
        "repetitive": (bits, [random.choice("ab") if n % 3 == 0 else bits[n] for n in unique]),
        "inserted": (bits, ["b", *bits[:99], *random.choices("ab", k=third), *bits[99:-9], "a"]),
        "one line moved": (["x", *"ab" * half], [*"ab" * half, "x"]),
        "halves swapped": (["a"] * half + ["b"] * half, ["b"] * half + ["a"] * half),
        "shuffled": (unique, random.sample(unique, size)),
    }[shape]


SHAPES = ["every third", "repetitive", "inserted", "one line moved", "halves swapped", "shuffled"]


@pytest.mark.parametrize("shape", SHAPES)
def test_large_files_get_nearly_the_shortest_diff(shape):
    old, new = large_pair(shape, 12_000)
    assert changes(old, new) <= 1.02 * subsequence._by_table(old, new).changes + 10


@pytest.mark.parametrize("shape", SHAPES)
def test_the_tables_grow_only_with_the_length(monkeypatch, shape):
    cells, solve = [], subsequence._by_table
    monkeypatch.setattr(
        subsequence, "_by_table", lambda a, b: cells.append(len(a) * len(b)) or solve(a, b)
    )
    changes(*large_pair(shape, 100_000))
    assert sum(cells) < 100_000 * 12_000


def test_a_cancel_stops_the_diff_of_one_file():
    old, new = ("\n".join(side).encode() for side in large_pair("repetitive", 100_000))
    calls = []

    def progress(task, _done, _total):
        calls.append(task)
        if len(calls) == 50:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        next(writer.hunks(old, new, progress=progress))


def test_a_new_function_is_one_block():
    old = ["def a():", "  pass", "", "def c():", "  pass"]
    new = [*old[:3], "def b():", "  x", "", "  pass", "", *old[3:]]
    assert line_diff.changed_blocks(old, new) == [(3, 3, 3, 8)]


def test_a_cancel_stops_the_view_of_one_file(tmp_path):
    paths = wheels(tmp_path, {"a.py": "a\nb\n"}, {"a.py": "b\na\n"})
    pair, views = FilePair(*(Wheel(path, Limits()) for path in paths)), Views()
    views.by_scheme = True
    uri = views.uri(file_diff(pair, comparison.changed_files(pair)[0]))

    def cancelled(_task, _done, _total):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        views.content(uri, cancelled)
    assert "@@ -1,2 +1,2 @@" in views.content(uri)
