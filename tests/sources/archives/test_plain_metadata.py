"""What is recognised as plainly valid must be valid to packaging and email too."""

import subprocess
import sys
from email.parser import HeaderParser
from random import Random

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version

from hunkwise.sources.archives import plain_metadata, wheel_texts
from support.builders import wheel, wheels

REQUIREMENTS = [
    "six",
    "a.b-c[x,y]>=1.0rc1,!=1.2.*,<2.post1",
    "a (~=1.4, ==1.*) ; extra == 'x'",
    'a<1;(python_version < "3.9" or os_name != "nt") and extra == "all"',
]
PIECES = [*"\0\t\n\r !\"'(),*+-.01:;<=>@[]\\_a~é٣\x0c\x85", " and ", ".dev1", ".*", "\n ", "__"]


def variants(texts):
    random = Random(1)
    for _ in range(20_000):
        text = random.choice(texts)
        for _ in range(random.choice([1, 1, 2, 3])):
            at = random.randrange(len(text) + 1)
            piece = random.choice(["", random.choice(PIECES)])
            text = text[:at] + piece + text[at + random.choice([0, 1, 1, 2, 5]) :]
        yield text


@pytest.mark.parametrize(
    ("is_plain", "parse", "usual"),
    [
        (plain_metadata.is_requirement, Requirement, REQUIREMENTS),
        (plain_metadata.is_range, SpecifierSet, [">=3.8", ">=2.7, !=3.0.*, ~=3.1"]),
        (plain_metadata.VERSION.fullmatch, Version, ["1.0", "1.2a1.post2.dev3"]),
        (plain_metadata.NAME.fullmatch, lambda n: canonicalize_name(n, validate=True), ["a_b.c"]),
        (
            plain_metadata.is_file_name,
            parse_wheel_filename,
            ["a_b-1.0-py2.py3-none-any.whl", "a-1-cp311-abi3-linux_x86_64.win32.whl"],
        ),
    ],
    ids=["requirement", "range", "version", "name", "file name"],
)
def test_a_plain_value_is_valid(is_plain, parse, usual):
    assert all(map(is_plain, usual))
    accepted = set(filter(is_plain, variants(usual)))
    assert len(accepted) > 20
    for value in accepted:
        parse(value)


def test_a_plain_header_is_read_as_the_libraries_read_it():
    header = "Name: a\nVersion: 1\nLicense: b\n c\nRequires-Dist: d\nrequires-dist: e\nname: f\n"
    plain = {text for text in variants([header]) if wheel_texts._plain_fields(text)}
    assert len(plain) > 1000
    for text in sorted(plain)[::2]:
        assert wheel_texts._plain_fields(text) == wheel_texts._parsed_fields(text)
        read = HeaderParser().parsestr(text).items()
        assert [(name, value.strip()) for name, value in plain_metadata.fields(text)] == [
            (name, value.strip()) for name, value in read
        ]


def imported(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "hunkwise", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_a_usual_wheel_is_checked_without_the_libraries(tmp_path):
    metadata = "".join(f"Requires-Dist: {each}\n" for each in REQUIREMENTS)
    modules = imported("check", wheel(tmp_path, {"a.py": ""}, metadata=metadata))
    assert modules & {"zipfile", "packaging", "email"} == {"zipfile"}


def test_diff_imports_no_analysis(tmp_path):
    modules = imported("diff", *wheels(tmp_path, {"a.py": "a\n"}, {"a.py": "b\n"}))
    assert "hunkwise.changes.diff.writer" in modules
    assert not modules & {"hunkwise.changes.verify", "hunkwise.rules", "hunkwise.syntax.document"}
