"""Random edits to a lock: reading never fails, and never passes over one that matters."""

import random
import re

import pytest

from support.locks import WRITERS, assert_lines_are_shared_out, lock_diff, made_up, read_diff

TAGS = [f"cp31{minor}-abi3-win32" for minor in range(8)]
RELEASES = [made_up(name, "1.0", TAGS[: 1 + at * 2]) for at, name in enumerate("abcd")]
PIECES = [*"\"'[]{}=,.#\\ \t\f\r\n-@:/0é\udcff", '"""', "[[package]]\n", " = 1\n", "9" * 5000]
PIECES += ["\nname = 1\n", "\nwheels = 1\n", "\nsource = []\n", "\n[package.source]\n", "\n--hash"]
VALUE = re.compile(r"(?<=sha256[:])\w+|(?<=sha256 = \")\w+|(?<=https://)\w+|(?<=[\"=]1\.)0\b")


def readings(path, old, new):
    for context in (0, 3):
        if diff := lock_diff(path, old, new, context):
            for whole in (None, (old, new)):
                lock = read_diff(diff, whole)
                if lock:
                    assert_lines_are_shared_out(diff, lock)
                yield diff, lock


def damaged(chance, text):
    for _ in range(chance.randint(1, 3)):
        if chance.random() < 0.5:
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(PIECES) + text[at + chance.choice([0, 1, 9]) :]
        else:
            lines = text.split("\n")
            line = lines.pop(chance.randrange(len(lines)))
            for _ in range(chance.randrange(3)):
                lines.insert(chance.randrange(len(lines)), line)
            text = "\n".join(lines)
    return text.removesuffix("\n") + "\n"


@pytest.mark.parametrize("path", WRITERS)
def test_damage_is_read_and_every_line_is_accounted_for(path):
    chance, text = random.Random(path), WRITERS[path](RELEASES)
    for _ in range(150):
        old = damaged(chance, text) if chance.random() < 0.3 else text
        for _, lock in readings(path, old, damaged(chance, text)):
            if lock:
                words = [*lock.unknowns, *(item.message for item in lock.faults + lock.signals)]
                assert all(sentence.isprintable() for sentence in words)


@pytest.mark.parametrize("path", WRITERS)
def test_no_changed_hash_url_or_version_is_passed_over(path):
    chance, old = random.Random(path), WRITERS[path](RELEASES)
    values = [found for found in VALUE.finditer(old) if "lock-" not in old[: found.start()][-20:]]
    assert len(values) > 20
    for found in values:
        new = old[: found.start()] + ("7" * len(found[0])) + old[found.end() :]
        for diff, lock in readings(path, old, new):
            assert lock.packages or lock.unknowns, diff
            assert lock.signals or lock.faults or lock.unknowns or found[0] == "0", diff
            assert not lock.reformatted, diff
        for diff, lock in readings(path, old, damaged(chance, new)):
            assert not lock.is_only_reformatted, diff
            assert lock.packages or lock.unknowns or lock.signals, diff
