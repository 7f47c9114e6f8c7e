"""A lock's files in folders: which are read, and how they are tied to it."""

import hashlib
import subprocess
import sys
from functools import partial

import pytest

from hunkwise.changes.locks.model import Unread
from hunkwise.sources.evidence import Cause
from hunkwise.sources.index import cache
from hunkwise.sources.watch import Watch
from hunkwise.syntax.locks.model import PackageSource, SourceKind
from hunkwise.syntax.model import Side
from support.locked import (
    HASH,
    MAC,
    PACKAGE,
    SIZE,
    UNKNOWN,
    WINDOWS,
    WRONG,
    bare,
    built,
    change,
    entry,
    faults,
    gathered,
    names,
    one,
    release,
    sha256,
    swapped,
)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "wheels").mkdir()
    return tmp_path / "wheels"


@pytest.fixture
def make(folder):
    return partial(built, folder)


def test_the_installers_wheel_is_compared_and_the_rest_is_accounted_for(make, folder, tmp_path):
    old, new = make("1.0"), make("1.1")
    windows, absent = make("1.1", WINDOWS), built(tmp_path, "1.1", MAC)
    before = release("1.0", make("1.0", WINDOWS), old)
    result = one(before, release("1.1", windows, absent, new), wheels_option=folder)
    assert result.pairs == ((old, new),)
    assert result.read == (old, new)
    assert result.unread == tuple(
        Unread(path.name, Side.NEW, "another file of the release was read")
        for path in (windows, absent)
    )
    assert not (result.faults or result.why_not or result.failure or result.untied or result.notes)


def test_with_no_wheel_for_this_machine_like_ones_are_compared(make, folder):
    like, new = make("1.0", "cp38-cp38-win_arm64"), make("1.1", WINDOWS)
    result = one(release("1.0", make("1.0", MAC), like), release("1.1", new), folder)
    assert result.pairs == ((like, new),)


def test_an_added_package_has_no_old_side(make, folder):
    assert one(None, release("1.1", new := make("1.1")), folder).pairs == ((None, new),)


def test_each_new_release_is_compared_with_the_one_it_replaces(make, folder):
    made = {version: make(version) for version in ("1.0", "1.1", "2.0", "3.0", "3.1")}
    old = [release(version, made[version]) for version in ("1.0", "2.0", "3.0")]
    new = [release(version, made[version]) for version in ("1.1", "2.0", "3.1")]
    assert one(old, new, folder).pairs == ((made["1.0"], made["1.1"]), (made["3.0"], made["3.1"]))


def test_a_wheel_added_to_a_release_is_compared_with_an_earlier_one(make, folder):
    pure, added = make("1.0"), make("1.0", WINDOWS)
    result = one(release("1.0", pure), release("1.0", pure, added), folder)
    assert result.pairs == ((pure, added),)


def test_a_replaced_file_is_compared_where_both_are_at_hand(make, folder, tmp_path):
    old, new = make("1.0"), built(tmp_path / "other", "1.0", text="!")
    result = one(release("1.0", old), release("1.0", new), folder, new.parent)
    assert result.pairs == ((old, new),)
    assert not any(fault.is_proven for fault in result.faults)


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        (release("1.0"), None, "it is removed"),
        (None, release("1.1", name=None), "which package"),
        (release("1.0"), release(None), "its version"),
        (None, release("1.1", source=PackageSource(SourceKind.VCS, "x")), "repository"),
        (None, release("1.1", source=PackageSource(SourceKind.URL, "x")), "URL"),
        (None, release("1.1", source=PackageSource(SourceKind.LOCAL, ".")), "local path"),
        (release(None), release("1.1"), "old version"),
        (release("1.1"), release("1.1"), "no file of it is new"),
    ],
)
def test_nothing_to_read_is_no_failure(old, new, why, make, folder):
    make("1.1")
    result = one(old, new, wheels_option=folder)
    assert why in result.why_not
    assert not (result.pairs or result.failure or result.faults)


def test_a_missing_file_fails_only_its_package_and_only_if_asked_for(make, folder, tmp_path):
    gone, new = built(tmp_path, "0.9"), make("1.1")
    packages = [
        change(release("0.9", gone), release("1.1", new)),
        change(None, release("1.1", new)),
    ]
    first, second = gathered(packages, wheels_option=folder)
    assert first.failure == (Cause.NOT_FOUND, f"no locked wheel of demo 0.9 is in {folder}")
    assert {each[:2] for each in first.unread} == {(gone.name, Side.OLD), (new.name, Side.NEW)}
    assert not first.pairs
    assert second.pairs
    first, _ = gathered(packages, folder)
    assert (first.failure, first.why_not) == (None, "demo 0.9 is not downloaded")


def test_a_locked_file_that_cannot_be_opened_is_a_failure(make, folder):
    (new := make("1.1")).write_bytes(b"no zip")
    result = one(None, release("1.1", new), wheels_option=folder)
    assert result.failure.cause is Cause.UNREADABLE
    assert not (result.pairs or result.read or result.faults)


def test_an_option_shuts_out_nearby_folders(make, folder, tmp_path):
    assert one(None, release("1.1", make("1.1")), folder, wheels_option=tmp_path).failure


def test_a_file_with_another_hash_is_not_read_and_no_other_stands_in(make, folder):
    new = make("1.1")
    result = one(None, release("1.1", swapped(new), make("1.1", WINDOWS)), wheels_option=folder)
    assert faults(result) == [("HASH_MISMATCH", HASH, True)]
    assert result.faults[0].message == (
        f"The lock says sha256:{WRONG}, but {new.name} in {folder} has sha256:{sha256(new)}. "
        "Find out which is right before you merge."
    )
    assert not (result.pairs or result.read or result.failure)
    assert result.unread[0] == (new.name, Side.NEW, "it does not match the lock")


def test_every_named_file_is_tied_and_not_only_the_chosen_one(make, folder):
    new, sized = make("1.1"), entry(make("1.1", MAC), size=5, size_span=SIZE)
    result = one(None, release("1.1", new, swapped(make("1.1", WINDOWS)), sized), folder)
    assert faults(result) == [("HASH_MISMATCH", HASH, True), ("SIZE_MISMATCH", SIZE, True)]
    assert names(result) == [(None, new.name)]


def test_an_old_file_that_differs_is_only_a_warning(make, folder):
    old = entry(make("1.0"), hashes={"sha256": WRONG})
    result = one(release("1.0", old), release("1.1", make("1.1")), wheels_option=folder)
    assert faults(result) == [("HASH_MISMATCH", PACKAGE, False)]
    assert not (result.pairs or result.failure)


@pytest.mark.parametrize("algorithm", ["md5", "sha512", "blake2b"])
def test_any_of_the_locks_hashes_ties_a_file(algorithm, make, folder):
    new = make("1.1")
    digest = hashlib.new(algorithm, new.read_bytes()).hexdigest()
    good = one(None, release("1.1", entry(new, hashes={algorithm: digest})), folder)
    assert good.pairs
    assert not good.untied
    assert one(None, release("1.1", entry(new, hashes={algorithm: digest[::-1]})), folder).faults


def test_a_pin_with_no_hashes_is_read_by_name_and_says_so(make, folder):
    old, new = make("1.0"), make("1.1")
    result = one(release("1.0"), release("1.1"), folder)
    assert result.pairs == ((old, new),)
    assert result.untied == (old, new)
    assert f"{new.name} is not tied to the lock by a hash" in result.notes


@pytest.mark.parametrize(
    ("present", "listed", "is_fault"),
    [
        (["pure"], ["pure"], False),
        (["pure"], ["pure", "?"], False),
        (["pure"], ["?"], True),
        (["pure", "windows"], ["pure"], False),
        (["pure", "windows"], ["pure", "?"], False),
        (["pure", "windows"], ["windows", "?"], True),
        (["windows"], ["?"], False),
    ],
)
def test_bare_hashes_mismatch_where_pip_says_so(present, listed, is_fault, make, folder, tmp_path):
    made = {key: make("1.1", WINDOWS if key == "windows" else "py3-none-any") for key in present}
    hashes = [bare(made[key]) if key in made else UNKNOWN for key in listed]
    result = one(None, release("1.1", *hashes), wheels_option=folder)
    assert faults(result) == [("HASH_MISMATCH", HASH, True)] * is_fault
    assert all(bare(path) in hashes for path in result.read)
    assert len(result.read) + len(result.unread) == len(hashes)

    options = "".join(f" --hash=sha256:{each.hashes['sha256']}" for each in hashes)
    (pins := tmp_path / "requirements.txt").write_text(f"demo==1.1{options}\n")
    command = ["pip", "--isolated", "download", "--no-index", "-f", folder, "-r", pins]
    pip = subprocess.run([sys.executable, "-m", *command, "-d", tmp_path], capture_output=True)
    assert (b"DO NOT MATCH THE HASHES" in pip.stderr) == is_fault


def test_where_only_some_hashes_are_shown_absence_proves_nothing(make, folder):
    make("1.1")
    result = one(None, release("1.1", UNKNOWN, whole=False), folder)
    assert not (result.faults or result.pairs)
    assert result.unread[0].name == f"sha256:{WRONG[:12]}"


def test_the_cache_counts_by_hash_and_by_name_only_casts_doubt(make, folder):
    new = make("1.1")
    cached = cache.store(new.name, [new.read_bytes()], {})
    assert one(None, release("1.1", new)).pairs == ((None, cached),)
    assert one(None, release("1.1", bare(new))).pairs == ((None, cached),)
    assert one(None, release("1.1")).untied == (cached,)
    for artifact in swapped(new), UNKNOWN, entry(new, hashes={"sha512": WRONG * 2}):
        result = one(None, release("1.1", artifact))
        doubts = [False] * bool(artifact.name)
        assert (result.pairs, [fault.is_proven for fault in result.faults]) == ((), doubts)
    locked = release("1.1", new)
    cached.write_bytes(b"damaged")
    result = one(None, locked)
    assert not (result.pairs or result.faults)


def test_a_file_is_hashed_once_until_it_changes_and_is_watched(make, folder, monkeypatch):
    locked, hashed, real = release("1.1", make("1.1")), [], cache.file_chunks
    monkeypatch.setattr(cache, "file_chunks", lambda path: hashed.append(path) or real(path))
    one(None, locked, folder)
    assert one(None, locked, folder, watch=(watch := Watch())).pairs
    assert len(hashed) == 1
    assert not watch.has_changed()
    make("1.1", text=" changed")
    assert watch.has_changed()
    assert one(None, locked, folder).faults


SPELLINGS = [
    "Dot.Name-1.1-py2.py3-none-any.whl",
    "dot_name-1.1.0-py2.py3-none-any.whl",
    "dot_name-1.1-py3.py2-none-any.whl",
]


def dotted(*files):
    return release("1.1", *files, name="dot-name")


@pytest.mark.parametrize("spelling", [*SPELLINGS, "Dot-Name-1.1.0.tar.gz"])
def test_a_hash_ties_a_file_under_another_spelling_of_its_name(spelling, make, folder):
    new = make("1.1", "py2.py3-none-any" if spelling in SPELLINGS else "sdist", "dot_name")
    locked = entry(new, name=spelling, hash_span=HASH)
    result = one(None, dotted(locked), wheels_option=folder)
    assert result.pairs == ((None, new),)
    assert not (result.faults or result.unread or result.untied or result.failure)
    assert "no file of it is new" in one(dotted(new), dotted(locked), folder).why_not

    result = one(None, dotted(locked._replace(hashes={"sha256": WRONG})), wheels_option=folder)
    assert (faults(result), result.pairs) == ([("HASH_MISMATCH", HASH, True)], ())
    assert not one(None, dotted(locked._replace(hashes={})), folder).pairs


@pytest.mark.parametrize(
    "name",
    [
        "dot_name-1.1-py3-none-any.whl",
        "dot_name-1.1-1-py2.py3-none-any.whl",
        "dot_name-1.1.1-py2.py3-none-any.whl",
        "dotname-1.1-py2.py3-none-any.whl",
        "dot_name-1.1.zip",
    ],
)
def test_other_tags_builds_and_releases_are_other_files(name, make, folder):
    new = make("1.1", "py2.py3-none-any", "dot_name")
    make("1.1", "sdist", "dot_name")
    result = one(None, dotted(entry(new, name=name)), folder)
    assert not (result.pairs or result.faults)


def test_a_file_under_two_spellings_is_read_once(make, folder):
    new = make("1.1", "py2.py3-none-any", "dot_name")
    (folder / SPELLINGS[2]).write_bytes(new.read_bytes())
    result = one(None, dotted(new), folder, all_wheels=True)
    assert (result.read, result.unread) == ((new,), ())


def test_two_files_whose_names_normalise_alike_are_not_held_against_each_other(make, folder):
    first, second = make("1.1", "py2.py3-none-any"), make("1.1", "py3.py2-none-any")
    result = one(None, release("1.1", second), wheels_option=folder)
    assert (result.pairs, result.faults) == (((None, second),), ())
    both = release("1.1", first, second)
    first.unlink()
    result = one(None, both, wheels_option=folder)
    assert (result.pairs, result.faults) == (((None, second),), ())
