"""`check` on a wheel, and bad archives."""

import zipfile

import pytest

from support.builders import archive, distribution, row, wheel
from support.caps import capped
from support.checks import check, cli

FILES = {"demo/a.py": "n = 6\n", "demo/b.py": "b\n", "demo/x,y.txt": "", "DATA/scripts/run": "x"}
RECORD = "demo-1.0.dist-info/RECORD"


def test_a_true_wheel_is_clean_with_folders_and_signatures(tmp_path):
    result = check(wheel(tmp_path, FILES, tamper={"demo/": "", f"{RECORD}.jws": "{}"}))
    assert (result.status, result.json) == (0, [])


def test_every_fault_is_reported_at_once(tmp_path):
    members = distribution(FILES) | {"demo/a.py": "n = 66\n", "demo/new.py": "", "../out": ""}
    del members["demo/b.py"]
    path = archive(tmp_path / "demo-2.0-py3-none-any.whl", [*members.items(), ("demo/x,y.txt", "")])
    result = check(path)
    assert result.status == 1
    assert sorted(result.codes) == [
        *("duplicate-path", "hash-mismatch", "missing-file"),
        *("unrecorded-file", "unrecorded-file", "unsafe-path", "version-mismatch"),
    ]
    assert {item["path"] for item in result.json} == {f"{path}/{RECORD}"}
    assert "demo/new.py" in result.out
    assert not (tmp_path.parent / "out").exists()


def test_a_backslash_is_a_warning_and_the_file_is_still_matched(tmp_path):
    record = distribution(FILES)[RECORD].replace("demo/a.py", "demo\\a.py")
    assert check(wheel(tmp_path, FILES, tamper={RECORD: record})).codes == ["backslash-path"]
    tampered = wheel(tmp_path, FILES, tamper={RECORD: record, "demo/a.py": "n = 7\n"})
    assert check(tampered).codes == ["backslash-path", "hash-mismatch"]


@pytest.mark.parametrize(("name", "version"), [("De.Mo", "1.0"), ("de_mo", "1.0.0")])
def test_respelt_names_agree(tmp_path, name, version):
    metadata = {"INFO/METADATA": f"Name: {name}\nVersion: {version}\n\nVersion: 9\n"}
    assert check(wheel(tmp_path, metadata, name="de_mo")).json == []


def test_a_vendored_dist_info_is_just_data(tmp_path):
    assert check(wheel(tmp_path, {"demo/v/x-1.dist-info/RECORD": row("gone.py", "x")})).json == []


def test_a_wheel_with_no_record(tmp_path):
    assert check(wheel(tmp_path, FILES, tamper={RECORD: None})).codes == ["missing-file"]


def test_a_member_that_fails_its_checksum(tmp_path):
    path = archive(tmp_path / "demo-1.0-py3-none-any.whl", distribution(FILES), zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"n = 6", b"n = 7"))
    assert check(path).codes == ["damaged-member"]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_each_compression_method_that_is_read(tmp_path, method):
    members = distribution({"demo/big": bytes(3 << 20), "demo/ñ": "x", "demo/empty": ""})
    result = check(archive(tmp_path / "demo-1.0-py3-none-any.whl", members, method))
    assert result.codes == ["invalid-wheel"] * (method == zipfile.ZIP_BZIP2)


def test_a_member_with_two_names_is_damaged(tmp_path):
    path = wheel(tmp_path, FILES)
    path.write_bytes(path.read_bytes().replace(b"demo/a.py", b"demo/z.py", 1))
    assert check(path).codes == ["damaged-member"]


def encrypted(data):
    at = data.index(b"PK\x01\x02") + 8
    return data[:at] + b"\x01" + data[at + 1 :]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: b"<html>Not found</html>", "not a zip"),
        (lambda data: b"", "not a zip"),
        (encrypted, "encrypted"),
    ],
)
def test_a_bad_archive_is_refused_with_its_cause(tmp_path, damage, cause):
    path = wheel(tmp_path, FILES)
    path.write_bytes(damage(path.read_bytes()))
    for result in (cli("check", path), cli("diff", path, path), cli("summary", path, path)):
        assert result.status == 2
        assert cause in result.err
        assert result.err.count("\n") == 1


def test_a_zip_that_is_no_wheel(tmp_path):
    assert "no .dist-info" in cli("check", archive(tmp_path / "a.zip", {"a": ""})).err


@pytest.mark.parametrize("limit", ["archive-members=3", "expanded-size=100"])
def test_an_archive_past_a_limit(tmp_path, limit):
    result = check(wheel(tmp_path, FILES), "--limit", limit)
    assert result.codes == ["too-large"]
    assert limit.partition("=")[0] in result.out


def test_large_members_are_streamed_and_bombs_refused_under_a_cap(tmp_path):
    path = wheel(tmp_path, {"demo/big": "x"}, tamper={"demo/big": None})
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as file,
        file.open("demo/big", "w") as big,
    ):
        for _ in range(500):
            big.write(bytes(1 << 20))
    assert "has 524,288,000 bytes" in capped("check", path).stdout
    assert "too-large" in capped("check", path, "--limit", "expanded-size=1000000").stdout


def test_a_huge_document_is_refused_unread_under_a_cap(tmp_path):
    with (tmp_path / "huge.diff").open("wb") as file:
        file.truncate(5 << 30)
    result = capped("check", tmp_path / "huge.diff")
    assert (result.returncode, result.stderr) == (1, "")
    assert "too-large" in result.stdout
