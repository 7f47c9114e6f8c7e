"""A binary patch passes just where git applies it."""

import os
import subprocess
from random import Random

import pytest

from support.binary import binary_patch, block, delta
from support.builders import write
from support.checks import check

ROUNDS = int(os.environ.get("HUNKWISE_TEST_SEEDS", "25"))
OLD = Random(0).randbytes(70_000)


def outcomes(folder, patch):
    """Whether the check passes, and whether git applies it."""
    write(folder, {"f": OLD, "a.patch": patch})
    git = subprocess.run(["git", "apply", "--check", "a.patch"], cwd=folder, capture_output=True)
    return check(folder / "a.patch", "--root", folder).status == 0, git.returncode == 0


def random_delta(random):
    new, instructions = b"", b""
    for _ in range(random.randint(1, 6)):
        if random.random() < 0.4:
            piece = random.randbytes(random.choice([1, 9, 127]))
            instructions += bytes([len(piece)]) + piece
        else:
            start, size = random.choice([0, 1, 256, 4000]), random.choice([1, 256, 999, 1 << 16])
            fields = start.to_bytes(4, "little") + (size & 0xFFFF).to_bytes(3, "little")
            flags = sum(1 << bit for bit, byte in enumerate(fields) if byte)
            instructions += bytes([0x80 | flags]) + fields.replace(b"\0", b"")
            piece = OLD[start : start + size]
        new += piece
    return new, delta(len(OLD), len(new), instructions)


def damaged(random, data, alphabet):
    at = random.randrange(len(data))
    return data[:at] + random.choice(alphabet) + data[at + random.choice([0, 1, 1, 999]) :]


def test_a_delta_that_may_be_damaged_passes_just_where_git_applies_it(tmp_path):
    for seed in range(ROUNDS * 6):
        random = Random(seed)
        new, data = random_delta(random)
        if seed % 3 == 1:
            data = damaged(random, data, [b"", b"\0", b"\1", b"\x80", b"\xff"])
        blocks = block("delta", data)
        if seed % 3 == 2:
            blocks = damaged(random, blocks, ["", "0", "A", "z", "~", "\n"])
        ours, theirs = outcomes(tmp_path, binary_patch(OLD, new, blocks))
        assert ours == theirs, seed
        assert ours or seed % 3, seed


@pytest.mark.parametrize("second", ["literal ?\n?\n\n", "delta 1x\n"])
def test_a_second_block_with_a_damaged_first_line_is_refused(tmp_path, second):
    """Found by the fuzzer."""
    patch = binary_patch(OLD, b"\0", block("literal", b"\0") + second)
    assert outcomes(tmp_path, patch) == (False, False)
