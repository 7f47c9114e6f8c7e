"""Binary members are streamed, and text that is too large to read never passes."""

import gzip
import tracemalloc
import zipfile
from random import Random

import pytest

from hunkwise.cli import diff
from hunkwise.syntax import binary_patch
from support.builders import numbered, wheel, wheels, write
from support.checks import check, cli, summary
from support.git import git
from support.locked import one, release
from support.sdists import sdists

SIZE = 96 << 20
LIMIT = "--limit=document-size=1000000"


@pytest.fixture
def peak():
    """Gives the most MiB that were allocated at once since it was last called."""

    def peak():
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.reset_peak()
        return most >> 20

    tracemalloc.start()
    yield peak
    tracemalloc.stop()


@pytest.fixture(scope="module", params=[wheels, sdists])
def pair(request, tmp_path_factory):
    old = {"changed.bin": bytes(SIZE), "a.txt": "a\n"}
    new = {"changed.bin": bytes(SIZE - 1) + b"x", "a.txt": "b\n"}
    return request.param(tmp_path_factory.mktemp("huge"), old, new)


def test_a_changed_binary_is_summed_up_shown_and_checked(pair, peak, tmp_path):
    assert "changed.bin" in [file["path"] for file in summary(*pair)["files"]]
    assert cli("diff", *pair, "-o", tmp_path / "a.diff").status == 0
    assert f"Binary file changed ({SIZE} → {SIZE} bytes)" in (tmp_path / "a.diff").read_text()
    assert check(tmp_path / "a.diff", "--wheels", pair[0].parent).status == 0
    assert peak() < 80


def test_a_binary_patch_is_written_and_verified(peak, tmp_path, monkeypatch):
    monkeypatch.setattr(binary_patch, "_PIECE", 1 << 20)
    pair = wheels(tmp_path, {}, {"a.bin": bytes(24 << 20)})
    peak()
    assert cli("diff", *pair, "--style=git", "-o", tmp_path / "a.diff").status == 0
    result = check(tmp_path / "a.diff", "--wheels", tmp_path, "--strict")
    assert result.status == 0, result.out
    assert peak() < 20


def test_a_binary_past_the_document_limit(tmp_path, peak):
    old, new = wheels(tmp_path, {}, {})
    with (
        zipfile.ZipFile(new, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as file,
        file.open("model.bin", "w") as member,
    ):
        for _ in range(600):
            member.write(bytes(1 << 20))
    assert f"Binary file added ({600 << 20} bytes)" in cli("diff", old, new).out
    assert "model.bin" in [file["path"] for file in summary(old, new)["files"]]
    assert peak() < 20


@pytest.mark.parametrize("level", [0, 1])
def test_a_gzipped_binary_is_streamed_too(tmp_path, peak, level):
    pair = wheels(tmp_path, {}, {"data.gz": gzip.compress(bytes(SIZE // 2), level)})
    peak()
    assert "Binary file added" in cli("diff", *pair).out
    assert peak() < 20


def test_a_locked_package_with_a_binary(tmp_path, peak):
    path = wheel(tmp_path, {"demo/fast.so": bytes(SIZE // 2)}, "1.1")
    locked = release("1.1", path)
    peak()
    assert len(one(None, locked, wheels_option=tmp_path).read) == 1
    assert peak() < 20


def test_git_applies_a_binary_patch_that_was_written_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(diff, "_BATCH", 1000)
    data = b"\0" + Random(1).randbytes(2_200_000)
    pair = wheels(tmp_path / "w", {}, {"a.bin": data})
    write(tmp_path, {"a.diff": cli("diff", *pair, "--style=git").data})
    git(tmp_path, "apply", "--include=a.bin", "a.diff")
    assert (tmp_path / "a.bin").read_bytes() == data


def test_text_past_the_limit_never_passes(tmp_path, monkeypatch):
    text = numbered(120_000)
    pair = wheels(tmp_path / "w", {"z.txt": text}, {"a.txt": "a\n", "z.txt": text + "more\n"})
    path = write(tmp_path, {"a.diff": cli("diff", *pair).data}) / "a.diff"
    before, reason = path.read_bytes(), "z.txt is too large to be shown or checked"
    assert cli("diff", *pair, LIMIT).data == b""
    monkeypatch.setattr(diff, "_BATCH", 1)
    for command in (["diff"], ["diff", "--style=git"], ["diff", "-o", path], ["summary"]):
        result = cli(*command, *pair, LIMIT)
        assert (result.status, reason in result.err) == (2, True)
    assert path.read_bytes() == before
    result = check(path, "--wheels", tmp_path / "w", "--strict", LIMIT)
    assert (result.status, reason in result.out) == (1, True)
