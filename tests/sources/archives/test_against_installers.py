"""Wheels changed at random, with pip, uv and installer as the oracles."""

import os
from random import Random

import pytest

from support.checks import check
from support.installers import installers
from support.wheel_changes import FAULTY, TOLERATED, VALID, scripts
from support.wheel_drafts import (
    ENTRY_POINTS,
    METADATA,
    MODULE,
    RECORD,
    WHEEL,
    Draft,
    both,
    in_bytes,
    in_record,
)

SEEDS = range(int(os.environ.get("HUNKWISE_TEST_SEEDS", "12")))
LISTED = TOLERATED | {name: change for cases in FAULTY.values() for name, change in cases.items()}
SCRAPS = [
    b"",
    b" ",
    b"\t",
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    "ñ".encode(),
    *(b"%c" % c for c in b'x0.,:;=#"[]/-'),
]


@pytest.fixture(scope="module")
def oracles(tmp_path_factory):
    with installers(tmp_path_factory.mktemp("installers")) as running:
        yield running


def harmless(random, most):
    names = random.sample(sorted(VALID), random.randint(0, most))
    return {name: VALID[name] for name in names}


def listed_fault(random):
    name = random.choice(sorted(LISTED))
    return {name: LISTED[name]}


def flipped_bit(random):
    """Most bytes of so small an archive are headers."""
    share, bit = random.random(), 1 << random.randrange(8)

    def flip(data):
        at = int(share * len(data))
        return data[:at] + bytes([data[at] ^ bit]) + data[at + 1 :]

    return {f"bit {bit} flipped at {share}": in_bytes(flip)}


def typing_slip(random):
    name = random.choice([WHEEL, METADATA, RECORD, ENTRY_POINTS])
    share, length, scrap = random.random(), random.randrange(2), random.choice(SCRAPS)

    def slip(data):
        at = int(share * len(data))
        return data[:at] + scrap + data[at + length :]

    def in_file(draft):
        draft.files[name] = slip(draft.files[name])

    change = in_record(slip) if name == RECORD else both(scripts("tool = demo.a:main"), in_file)
    return {f"{scrap} for {length} bytes at {share} of {name}": change}


def judged(oracles, random, changes):
    """Give what `check` says of the changed wheel, and what is wrong with it for installers."""
    draft = Draft(*changes.values(), target=random.choice([MODULE, WHEEL, METADATA, RECORD]))
    path = draft.write(oracles.new_folder())
    outcomes = oracles.install(path)
    trouble = {name: outcome.refusal for name, outcome in outcomes.items() if outcome.refusal}
    if not trouble:
        trouble = {name: "differs" for name, o in outcomes.items() if o != outcomes["pip"]}
    return check(path), trouble


@pytest.mark.parametrize("seed", SEEDS)
def test_a_harmless_change_gives_no_finding(oracles, seed):
    random = Random(seed)
    changes = harmless(random, 5)
    result, trouble = judged(oracles, random, changes)
    assert (result.status, result.json, trouble) == (0, [], {}), list(changes)


@pytest.mark.parametrize("harm", [listed_fault, flipped_bit, typing_slip])
@pytest.mark.parametrize("seed", SEEDS)
def test_what_an_installer_refuses_or_installs_differently_is_reported(oracles, seed, harm):
    random = Random(f"{harm.__name__} {seed}")
    changes = harmless(random, 2) | harm(random)
    result, trouble = judged(oracles, random, changes)
    assert result.status or not trouble, (list(changes), trouble)
