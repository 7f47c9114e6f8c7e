"""The form of RECORD rows."""

import hashlib

import pytest

from support.builders import digest, package_diff, row
from support.checks import expect, fixed, unmarked

GOOD = "sha256=EKmTMkcO-SUNixHseecUiPmaeinF011lPWXucI_hPos"
HEX = "sha256=" + hashlib.sha256(b"n = 6\n").hexdigest()


@pytest.mark.parametrize(
    "text",
    [
        f"demo/a.py,{GOOD},6\n",
        f"demo/a.py,{GOOD},6",
        f"demo/a.py,{GOOD},6\r\ndemo-1.dist-info/RECORD,,\r\n",
        f'"demo/x,y.txt",{GOOD},6\n',
        f'"demo/""q"".txt","{GOOD}","6"\n',
        f'"demo/two\nlines",{GOOD},6\n',
        f"../../bin/demo,{GOOD},6\n/usr/share/x,,\ndemo\\a.py,,\n",
        f"demo/a.py,{digest('x', 'md5')},1\ndemo/b.py,{digest('x', 'blake2b')},\n",
        f"-dash.py,{GOOD},6\n+plus.py,,\n@@at.py,,\n",
    ],
)
def test_valid_rows_are_clean(text):
    expect(text, record=True)


@pytest.mark.parametrize(
    ("field", "words", "mended"),
    [
        (HEX, "hex", True),
        (HEX.upper().replace("SHA", "sha"), "hex", True),
        (GOOD + "=", "padding", True),
        (GOOD.replace("-", "+").replace("_", "/"), "standard base64", True),
        (GOOD.replace("sha", "SHA"), "lower case", True),
        (GOOD[:-1], "42 characters", False),
        (GOOD[:-1] + "t", "trailing bits", False),
        (GOOD[:-2] + "!s", '"!"', False),
        (GOOD.replace("sha256", "crc32"), "Unknown hash algorithm", False),
        (GOOD[7:], "does not start with an algorithm", False),
    ],
)
def test_malformed_hash_names_its_cause(field, words, mended):
    [found] = expect(f"demo/a.py,«{field}»,6\n", "malformed-hash", record=True)
    assert words in found.message
    assert (
        fixed(f"demo/a.py,{field},6\n", record=True) == f"demo/a.py,{GOOD if mended else field},6\n"
    )


@pytest.mark.parametrize("size", ["-6", "+6", "6.0", " 6", "6kB", "٦", "1_000", "0x6"])
def test_malformed_size(size):
    expect(f"demo/a.py,{GOOD},«{size}»\n", "malformed-size")


@pytest.mark.parametrize(
    "line",
    [
        "demo/a.py",
        f"demo/a.py,{GOOD}",
        f"demo/a.py,{GOOD},6,7",
        '"demo/a.py,,',
        "",
        "demo/,,",
        ",,",
    ],
)
def test_malformed_row_does_not_disturb_its_neighbours(line):
    expect(f"demo/b.py,{GOOD},6\n«{line}»\ndemo/c.py,{GOOD},6\n", "malformed-row")


def test_a_comma_in_a_path_is_quoted_by_the_fix():
    expect(f"«demo/x,y.txt,{GOOD},6»\n", "malformed-row")
    assert fixed(f"demo/x,y.txt,{GOOD},6\n") == f'"demo/x,y.txt",{GOOD},6\n'


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("final", [True, False])
def test_an_exact_duplicate_is_dropped_and_nothing_else(end, final):
    line = f"a.py,{GOOD},6"
    assert fixed(end.join([line] * 3) + end * final) == line + end * final


def test_a_differing_duplicate_points_at_the_first_and_has_no_fix():
    [found] = expect(f"a.py,{GOOD},6\n«a.py»,{GOOD},7\n", "duplicate-path")
    assert found.related[0].span.line == 0
    assert found.fix is None


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (f"«../a.py»,{GOOD},6", "unsafe-path"),
        (f"«/demo/a.py»,{GOOD},6", "unsafe-path"),
        (f"«C:\\a.py»,{GOOD},6", "unsafe-path"),
        (f"«demo\\a.py»,{GOOD},6", "backslash-path?"),
        (f"demo/a.py,«{digest('x', 'sha1')}»,1", "weak-hash"),
        ("demo/a.py,«»,", "malformed-hash"),
    ],
)
def test_a_wheel_is_held_to_stricter_rules(line, code):
    expect(package_diff({}, [f"+{line}"]), code)
    expect(unmarked(line)[0], record=True)


def test_a_fault_on_a_removed_row_is_only_a_warning():
    expect(package_diff({}, [f"-a.py,«{HEX}»,6", "+" + row("a.py", "new")]), "malformed-hash?")


def test_a_row_cut_short_in_a_hunk_heading_is_no_row():
    text = package_diff({}, [" " + row("a.py", "x")]).replace(" @@\n", " @@ demo/z.py,sha256=ab\n")
    expect(text)


def test_record_is_understood_inside_a_git_diff():
    name = "vendor/demo-1.0.dist-info/RECORD"
    expect(
        f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n"
        f"@@ -1 +1 @@\n-../a.py,{GOOD},6\n+../a.py,{GOOD},«six»\n",
        "malformed-size",
    )
