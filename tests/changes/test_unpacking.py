"""Gzipped members, compared and proven by their content."""

import gzip
import io
import json
import zipfile
import zlib
from collections import Counter

import pytest

from support.builders import numbered, wheels
from support.checks import check, cli, summary
from support.git import git, read_tree
from support.samples import DOWNLOADS, published

PATH = "demo/data.json.gz"
TEXT = numbered(40).encode()
EDITED = TEXT.replace(b"line 20\n", b"twenty\n")


def packed(content, time=1, level=9, name="data.json"):
    out = io.BytesIO()
    with gzip.GzipFile(name, "wb", level, out, time) as file:
        file.write(content)
    return out.getvalue()


def with_field(flag, field):
    plain = packed(TEXT, name="")
    return plain[:3] + bytes([flag]) + plain[4:10] + field + plain[10:]


def in_two_blocks():
    packer = zlib.compressobj(wbits=31)
    start = packer.compress(TEXT[:9]) + packer.flush(zlib.Z_FULL_FLUSH)
    return start + packer.compress(TEXT[9:]) + packer.flush()


def pair_of(tmp_path, old, new):
    return wheels(tmp_path / "wheels", *({PATH: data} if data else {} for data in (old, new)))


def entry(*arguments):
    return next(file for file in summary(*arguments)["files"] if file["path"] == PATH)


def checked(tmp_path, text, *options):
    (tmp_path / "up.diff").write_text(text)
    return check(tmp_path / "up.diff", "--wheels", tmp_path / "wheels", "--strict", *options)


@pytest.mark.parametrize(
    ("old", "new", "group", "counts"),
    [
        (packed(TEXT), packed(TEXT, time=2), "Same inside", (0, 0)),
        (packed(TEXT), packed(TEXT, level=1, name=""), "Same inside", (0, 0)),
        (packed(b"\0data"), packed(b"\0data", time=2), "Same inside", (0, 0)),
        (packed(TEXT), packed(EDITED), "Modified", (1, 1)),
        (packed(b""), packed(TEXT), "Modified", (40, 0)),
        (packed(TEXT), packed(b""), "Modified", (0, 40)),
        (packed(TEXT), packed(TEXT[:-1]), "Modified", (1, 1)),
        (None, packed(TEXT), "New", (40, 0)),
        (packed(TEXT), None, "Removed", (0, 40)),
    ],
    ids=range(9),
)
def test_content_is_shown_counted_and_proven(tmp_path, old, new, group, counts):
    pair = pair_of(tmp_path, old, new)
    result = checked(tmp_path, cli("diff", *pair).out)
    assert (result.codes, result.status) == ([], 0)
    (tmp_path / "alone").mkdir()
    alone = tmp_path / "alone/up.diff"
    alone.write_text(cli("diff", *pair).out)
    assert check(alone).codes == []
    assert entry(alone)["verdict"] == "not checked"
    assert entry(alone)["group"] != "Same inside"
    for file in (entry(*pair), entry(alone, "--wheels", tmp_path / "wheels")):
        assert (file["group"], file["added"], file["removed"]) == (group, *counts)

    patch = cli("diff", *pair, "--style", "git").data
    assert b"GIT binary patch" in patch
    for wheel, side in zip(pair, ("old", "new"), strict=True):
        zipfile.ZipFile(wheel).extractall(tmp_path / side)
    git(tmp_path / "old", "apply", stdin=patch)
    assert read_tree(tmp_path / "old") == read_tree(tmp_path / "new")


def test_a_forged_section_never_passes(tmp_path):
    old, new = packed(TEXT), packed(EDITED)
    true = cli("diff", *pair_of(tmp_path, old, new)).out
    note = f"Gzip file changed ({len(old)} → {len(new)} bytes), shown unpacked\n"
    hunk = true.partition(note)[2].partition("\n\n")[0] + "\n"
    for part, false, code in (
        ("+twenty", "+thirty", "context-mismatch"),
        (hunk, "", "context-mismatch"),
        ("shown unpacked\n" + hunk, "same content\n", "context-mismatch"),
        (f"{len(new)} bytes", "7 bytes", "context-mismatch"),
        ("@@ line 16", "@@ line 39", "label-mismatch"),
    ):
        assert part in true
        assert code in checked(tmp_path, true.replace(part, false)).codes, false
    assert checked(tmp_path, true.replace("unpacked", "unpacked with line breaks added")).status


def test_text_cannot_be_passed_off_as_gzipped(tmp_path):
    pair = wheels(tmp_path / "wheels", {"demo/a.py": "a\n"}, {"demo/a.py": "b\n"})
    note = "Gzip file changed (2 → 2 bytes), same content\n"
    forged = cli("diff", *pair).out.replace("@@ -1 +1 @@\n-a\n+b\n", note)
    assert checked(tmp_path, forged).codes == ["context-mismatch"]


HIDING = {
    "trailing data": packed(TEXT) + b"more",
    "trailing zeros": packed(TEXT) + bytes(4),
    "an empty second member": packed(TEXT) + packed(b""),
    "two members": packed(TEXT[:9]) + packed(TEXT[9:]),
    "an extra field": with_field(4, b"\4\0more"),
    "a comment": with_field(16, b"more\0"),
    "a reserved flag": with_field(32, b""),
    "another name": packed(TEXT, name="import os"),
    "blocks of its own choosing": in_two_blocks(),
    "a wrong checksum": packed(TEXT)[:-8] + bytes(4) + packed(TEXT)[-4:],
    "no end": packed(TEXT)[:-3],
}


@pytest.mark.parametrize("how", HIDING)
def test_what_may_hold_more_stays_binary(tmp_path, how):
    pair = pair_of(tmp_path, packed(TEXT), HIDING[how])
    file = entry(*pair)
    assert (file["group"], file["added"]) == ("Modified", None)
    true = cli("diff", *pair).out
    forged = true.replace("Binary file", "Gzip file").replace(" bytes)", " bytes), same content")
    assert forged != true
    assert checked(tmp_path, forged).status == 1
    assert entry(tmp_path / "up.diff", "--wheels", tmp_path / "wheels")["verdict"] == "not checked"


@pytest.mark.parametrize("limit", ["document-size", "expanded-size"])
def test_unpacking_stops_at_the_limits(tmp_path, limit):
    content = b"a" * 3_000_000
    pair = pair_of(tmp_path, packed(content), packed(content, time=2))
    option = f"--limit={limit}=100000"
    assert "Binary file changed" in cli("diff", *pair, option).out
    assert checked(tmp_path, cli("diff", *pair).out).status == 0
    result = checked(tmp_path, cli("diff", *pair).out, option)
    assert result.status == 1
    assert f"raise limits.{limit}" in result.out


def test_one_line_json_gains_only_line_breaks(tmp_path):
    def minified(last):
        value = {"a": ["x" * 200, {}, 'q",[{'], "b": {"c": last}}
        return json.dumps(value, separators=(",", ":")).encode()

    text = cli("diff", *pair_of(tmp_path, packed(minified(1)), packed(minified(2)))).out
    assert "with line breaks added\n" in text
    assert ' \t\t"q\\",[{"\n \t],\n \t"b":{\n-\t\t"c":1\n+\t\t"c":2\n \t}' in text
    assert checked(tmp_path, text).status == 0
    assert checked(tmp_path, text.replace('"c":2', '"c":3')).codes == ["context-mismatch"]


@pytest.mark.network
def test_botocore_has_few_files_to_read(tmp_path):
    pair = [published("botocore", version) for version in ("1.35.70", "1.35.71")]
    files = summary(*pair)["files"]
    assert (len(files), Counter(file["group"] for file in files)["Same inside"]) == (868, 856)
    assert cli("diff", *pair, "-o", tmp_path / "up.diff").status == 0
    assert check(tmp_path / "up.diff", "--wheels", DOWNLOADS, "--strict").status == 0
