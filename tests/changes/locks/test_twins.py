"""Locks that hold one version in several entries, for other platforms or from other indexes."""

import pytest

from hunkwise.changes.locks.approvals import needs
from hunkwise.syntax.locks.model import PackageSource, SourceKind
from support.locked import HASH, bare, built, entry, faults, one, release, sha256
from support.locks import WRITERS, lock_diff, made_up, read_diff, uv_lock

A, B = "a" * 64, "b" * 64
DEMO = made_up("demo", "1.0", sdist=False)


def read(path, old, new, context):
    """With no `context`, from the whole files."""
    return read_diff(lock_diff(path, old, new, context or 0), None if context else (old, new))


def pin(marker, digest=None):
    return (
        f"demo==1.0 ; os_name {marker} 'nt'"
        + (f" \\\n    --hash=sha256:{digest}" if digest else "")
        + "\n"
    )


def with_hash(digest, index):
    return DEMO._replace(files=(DEMO.files[0]._replace(sha256=digest),), index=index)


def is_unhashed(lock):
    return any(need.is_unhashed for package in lock.packages for need in needs(package))


@pytest.mark.parametrize("context", [None, 1, 3])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (pin("==", A), pin("==", A) + pin("!=")),
        (pin("==", A), pin("!=") + pin("==", A)),
        (pin("!=", A), pin("==", A) + pin("!=")),
        (pin("==", A) + pin("!=", A), pin("==", A) + pin("!=")),
    ],
)
def test_a_second_pin_with_no_hash_needs_approval(old, new, context):
    lock = read("requirements.txt", old, new, context)
    assert is_unhashed(lock)
    assert context == 1 or [signal.replaces_hash for signal in lock.signals] == [True]


@pytest.mark.parametrize("path", ["uv.lock", "poetry.lock"])
def test_a_second_entry_with_no_files_needs_approval(path):
    old, new = (WRITERS[path](side) for side in ([DEMO], [DEMO, DEMO._replace(files=())]))
    lock = read(path, old, new, None)
    assert is_unhashed(lock)
    assert [signal.detail for signal in lock.signals] == [
        "Another entry now locks demo 1.0 with no hash"
    ]


def test_an_entry_from_a_repository_does_not_excuse_dropping_the_hashes_of_another():
    from_git = (
        '\n[[package]]\nname = "demo"\nversion = "1.0"\nsource = { git = "https://g/d#abc" }\n'
    )
    old, new = (uv_lock([each]) + from_git for each in (DEMO, DEMO._replace(files=())))
    assert is_unhashed(read("uv.lock", old, new, None))


@pytest.mark.parametrize("context", [None, 30])
@pytest.mark.parametrize("path", WRITERS)
def test_hashes_that_trade_entries_are_both_told_and_a_new_order_is_no_change(path, context):
    def text(first, second, order=1):
        if path == "requirements.txt":
            return "".join([pin("==", first), pin("!=", second)][::order])
        return WRITERS[path](
            [with_hash(first, "https://a"), with_hash(second, "https://b")][::order]
        )

    swapped = read(path, text(A, B), text(B, A), context)
    assert [signal.replaces_hash for signal in swapped.signals] == [True, True]
    assert read(path, text(A, B), text(A, B, -1), context).packages == ()


@pytest.mark.parametrize(
    ("locked", "index", "is_proven"),
    [(entry, "https://b", False), (entry, "https://a", True), (bare, "https://a", False)],
)
def test_the_file_of_one_index_does_not_contradict_the_entry_of_another(
    tmp_path, locked, index, is_proven
):
    here, elsewhere = built(tmp_path / "a", "1.0"), built(tmp_path / "b", "1.0", text="other")
    twins = [
        release(
            "1.0",
            locked(path)._replace(hash_span=HASH),
            source=PackageSource(SourceKind.INDEX, url),
        )
        for path, url in ((here, "https://a"), (elsewhere, index))
    ]
    result = one(None, twins, tmp_path / "a")
    assert faults(result) == [("HASH_MISMATCH", HASH, is_proven)]
    assert sha256(elsewhere) in result.faults[0].message
    assert (result.read, bool(result.why_not)) == ((here,), True)
