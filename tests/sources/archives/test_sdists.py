"""Reading sdists: exactly, in bounded work, and never past doubt."""

import gzip
import hashlib
import os
import tarfile
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import pytest

from hunkwise.settings import Limits
from hunkwise.sources.archives import compressed, content_cache
from hunkwise.sources.archives.opening import open_archive
from hunkwise.sources.artifact_spec import ArtifactSpec, best_for_this_machine
from hunkwise.sources.files import SourceError, TooLarge
from hunkwise.syntax.hashes import Hash
from hunkwise.syntax.layout import SDIST_SUFFIXES, SdistName
from support.builders import archive, digest, wheel
from support.sdists import END, member, packed, pkg_info, sdist, symlink

SEEDS = int(os.environ.get("HUNKWISE_TEST_SEEDS", "10"))
FILES = {"setup.py": b"setup()\n", "empty": b"", f"src/{'é' * 90}/x.py": b"x = 1\n" * 30_000}


def opened(path, **limits):
    return open_archive(path, Limits(**limits))


@pytest.mark.parametrize(
    ("file_name", "project", "expected"),
    [
        ("demo-1.0.tar.gz", None, ("demo", "1.0")),
        ("python-dateutil-2.8.2.zip", None, ("python-dateutil", "2.8.2")),
        ("demo-2to3-1.0rc1.tgz", None, ("demo-2to3", "1.0rc1")),
        ("demo-1.0.2-2.tar.bz2", None, ("demo", "1.0.2-2")),
        ("demo-3-2.tar.gz", "Demo_3", ("demo-3", "2")),
        ("demo-1.0.tar.gz", "other", None),
        ("demo-main.tar.gz", None, None),
        ("demo-1.0-py3-none-any.whl", None, None),
    ],
)
def test_file_names(file_name, project, expected):
    assert SdistName.parse(file_name, project) == expected


def test_a_spec_takes_only_its_own_kind_and_a_wheel_is_preferred():
    names = ["demo-1.0.zip", "demo-1.0.tar.gz", "demo-1.0-py3-none-any.whl", "demo-1.1.tar.gz"]
    spec = ArtifactSpec("Demo", "1.0.0", is_sdist=True)
    assert list(filter(spec.matches, names)) == names[:2]
    assert list(filter(spec._replace(suffix=".zip").matches, names)) == names[:1]
    assert list(filter(spec._replace(is_sdist=False).matches, names)) == names[2:3]
    assert [best_for_this_machine(names[:n]) for n in (2, 3)] == names[1:3]


@pytest.mark.parametrize("suffix", SDIST_SUFFIXES)
def test_every_format_gives_its_members_without_the_top_folder(tmp_path, suffix):
    path = sdist(tmp_path, FILES, suffix=suffix)
    files = opened(path)
    assert (files.kind, files.faults) == ("sdist", [])
    assert files.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert files.paths() == ["PKG-INFO", *FILES]
    for name, data in FILES.items():
        assert (files.read(name), files.size(name)) == (data, len(data))
        assert str(files.hash(name)) == digest(data)
        assert str(files.hash(name, Hash("sha512", ""))) == digest(data, "sha512")
    assert list(tmp_path.iterdir()) == [path]


def test_a_zip_is_opened_as_what_it_holds(tmp_path):
    assert opened(wheel(tmp_path, {}).rename(tmp_path / "demo-1.0.zip")).kind == "wheel"
    with pytest.raises(SourceError, match="neither a wheel nor an sdist"):
        opened(archive(tmp_path / "photos-1.zip", {"photos/a.png": "x"}))


def test_a_damaged_zip_sdist_is_not_called_a_wheel(tmp_path):
    path = sdist(tmp_path, {"a": "x"}, suffix=".zip")
    path.write_bytes(path.read_bytes().replace(b"demo-1.0/a", b"demo-1.0/b", 1))
    [fault] = opened(path).faults
    assert fault.message.startswith("The archive's member demo-1.0/a is damaged")
    path.write_bytes(b"<html>")
    with pytest.raises(SourceError, match="not a zip archive, so not an sdist"):
        opened(path)


def test_a_link_to_a_file_has_its_bytes_and_any_other_its_target(tmp_path):
    links = {"a": "src/x", "b": "a", "folder": "src", "through": "folder/x", "lost": "nothing"}
    more = b"".join(symlink(f"demo-1.0/{name}", target) for name, target in links.items())
    files = opened(sdist(tmp_path, {"src/x": "x\n"}, executable=["src/x"], more=more))
    assert [(files.read(name), files.mode(name)) for name in links] == [
        *[(b"x\n", "100755")] * 2,
        *[(b"src", "120000"), (b"x\n", "100755"), (b"nothing", "120000")],
    ]
    assert [files.link(path) for path in ("b", "folder/x", "src/x")] == ["a", "src", None]


def test_a_file_named_for_another_release_is_a_fault(tmp_path):
    [fault] = opened(sdist(tmp_path, {"PKG-INFO": pkg_info("2.0")})).faults
    assert fault.message == "The file is named demo-1.0.tar.gz, but its PKG-INFO is for demo 2.0"


@pytest.mark.parametrize("order", ["archive", "reversed", "random"])
def test_reading_every_member_inflates_the_archive_only_a_few_times(tmp_path, monkeypatch, order):
    monkeypatch.setattr(compressed, "_MOST_CHECKPOINTS", 4)
    random, inflated = Random(0), []
    members = {f"f{n}": random.randbytes(20) * random.randrange(500) for n in range(1500)}
    files, next_block = opened(sdist(tmp_path, members)), compressed._Cursor.next_block
    monkeypatch.setattr(
        compressed._Cursor, "next_block", lambda self: inflated.append(1) or next_block(self)
    )
    names = list(members)[:: -1 if order == "reversed" else 1]
    if order == "random":
        random.shuffle(names)
    with ThreadPoolExecutor(1 if order == "archive" else 4) as pool:
        assert list(pool.map(files.read, names)) == [members[name] for name in names]
    assert len(inflated) << 16 < 8 * sum(map(len, members.values()))


def test_members_are_read_rightly_with_nothing_cached(tmp_path, monkeypatch):
    monkeypatch.setattr(content_cache, "_MOST_BYTES", 0)
    random = Random(1)
    members = {f"f{n}": random.randbytes(random.randrange(200_000)) for n in range(20)}
    files = opened(sdist(tmp_path, members))
    assert all(files.read(name) == members[name] for name in random.choices(list(members), k=60))


def test_a_file_that_changes_while_open_gives_no_false_bytes(tmp_path):
    path = tmp_path / "demo-1.0.tar.gz"
    path.write_bytes(gzip.compress(member("demo-1.0/x", "good" * 50_000) + END, 0))
    files = opened(path)
    with path.open("r+b") as stream:
        stream.seek(1000)
        stream.write(b"evil")
    with pytest.raises(SourceError):
        files.read("x")


def header(kind, size, content=b""):
    return member("demo-1.0/x", content, tarfile.GNU_FORMAT, type=kind, size=size)


def pax(**fields):
    return member("demo-1.0/x", "x", pax_headers=fields)


BOMBS = {
    "a huge member": (lambda: header(tarfile.REGTYPE, 1 << 40), "expanded-size"),
    "a huge size in a pax header": (lambda: pax(size=str(1 << 50)), "expanded-size"),
    "many members": (lambda: member("demo-1.0/x") * 1001, "archive-members"),
    "many global headers": (lambda: header(tarfile.XGLTYPE, 0) * 1001, "archive-members"),
    "many links to one file": (
        lambda: (
            pax(path="demo-1.0/y")
            + member("demo-1.0/x", bytes(1 << 20))
            + b"".join(symlink(f"demo-1.0/{n}", "x") for n in range(200))
        ),
        "expanded-size",
    ),
    "a huge pax header": (lambda: header(tarfile.XHDTYPE, 1 << 32), "extended headers"),
    "a huge long name": (lambda: header(tarfile.GNUTYPE_LONGNAME, 1 << 32), "extended headers"),
    "many large headers": (lambda: pax(comment="x" * 500_000) * 5, "extended headers"),
    "many tiny fields": (lambda: header(tarfile.XHDTYPE, 9000, b"5 a=\n" * 1800), "more fields"),
    "a chain of headers": (lambda: header(tarfile.XHDTYPE, 0) * 5000, "two headers of one kind"),
    "a long path": (lambda: pax(path="demo-1.0/" + "a/" * 9999), "longer than file systems"),
    "a sparse file": (lambda: header(tarfile.GNUTYPE_SPARSE, 0), "sparse"),
    "a sparse file in pax": (lambda: pax(**{"GNU.sparse.size": "9" * 15}), "sparse"),
    "a negative size": (lambda: header(tarfile.REGTYPE, -512), "no valid size"),
    "endless padding": (lambda: pax() + bytes(20 << 20), "follow its last member"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_in_little_memory(tmp_path, name):
    blocks, reason = BOMBS[name]
    path = packed(tmp_path, blocks() + END)
    tracemalloc.start()
    try:
        with pytest.raises(SourceError, match=reason):
            opened(path, archive_members=1000, expanded_size=100 << 20)
        assert tracemalloc.get_traced_memory()[1] < 12 << 20
    finally:
        tracemalloc.stop()


def test_a_member_past_the_limit_is_hashed_but_not_loaded(tmp_path):
    files = opened(sdist(tmp_path, {"big": "x" * 5000}), document_size=1000)
    assert str(files.hash("big")) == digest("x" * 5000)
    with pytest.raises(TooLarge):
        files.read("big")


def damaged(random, data):
    data = bytearray(data)
    for _ in range(random.choice([1, 1, 3])):
        at = random.randrange(len(data) + 1)
        data[at : at + random.choice([0, 1, 1, 512, 1 << 20])] = random.choice(
            [b"", b"\0", b"7", random.randbytes(1), bytes(512)]
        )
    return bytes(data)


def with_odd_header(random, blocks):
    """Change a header and mend its checksum, so that the change is read."""
    at = random.choice([at for at in range(0, len(blocks), 512) if b"ustar" in blocks[at:][:265]])
    block = bytearray(blocks[at : at + 512])
    place = random.choice([0, 8, 9, 124, 133, 134, 156, 156, 157, 257, 345])
    block[place] = random.choice(b"\0/.-\x80\xff 0123567xgLKS")
    block[148:156] = b" " * 8
    block[148:156] = b"%06o\0 " % sum(block)
    return blocks[:at] + bytes(block) + blocks[at + 512 :]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_damaged_sdist_is_refused_or_doubted_or_read_as_tarfile_reads_it(tmp_path, seed):
    random, trusted = Random(seed), 0
    blocks = b"".join(
        [
            member("demo-1.0/PKG-INFO", pkg_info()),
            member("demo-1.0/src", type=tarfile.DIRTYPE),
            member("demo-1.0/src/é.py", "x\n" * 300),
            member(f"demo-1.0/{'n' * 120}", "long\n", tarfile.GNU_FORMAT),
            symlink("demo-1.0/link", "PKG-INFO"),
            END,
        ]
    )
    for number in range(100):
        way, name = number % 3, f"demo-1.0{random.choice(SDIST_SUFFIXES[:4])}"
        inner = (blocks, damaged(random, blocks), with_odd_header(random, blocks))[way]
        path = packed(tmp_path / str(number), inner, name)
        if not way:
            path.write_bytes(damaged(random, path.read_bytes()))
        with suppress(SourceError):
            files = opened(path)
            found = {name: files.read(name) for name in files.paths()}
            if not any(fault.ambiguous for fault in files.faults):
                trusted += 1
                with tarfile.open(path, encoding="utf-8") as tar:
                    regular = {m.name[9:]: tar.extractfile(m).read() for m in tar if m.isfile()}
                own = {name: found[name] for name in found if files.link(name) is None}
                assert own == {os.path.normpath(name): regular[name] for name in regular}, path
    assert trusted
