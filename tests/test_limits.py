"""Hostile mail, binary patches, locks and sdists, under a cap on memory and processor time.

Past a limit they are refused. Within the limits, each is so large that quadratic work would pass
the cap.
"""

import base64
import tarfile

import pytest

from support.binary import binary_patch, block, delta
from support.builders import write
from support.caps import capped
from support.checks import check, cli
from support.locks import lock_diff, made_up, requirements, uv_lock
from support.sdists import member, sdist

MAIL = "From: T <t@example.invalid>\nSubject: Bump\n"
PATCH = "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n"
PRINTABLE = "Content-Transfer-Encoding: quoted-printable\n\n"
ZEROS = bytes(1 << 16)


def multipart(number):
    return f'Content-Type: multipart/mixed; boundary="{number}="\n\n--{number}=\n'


def added(path, text):
    return lock_diff(path, "", text)


def rewritten(path, old, new):
    """A diff of two texts of as many lines, which difflib would take long over."""
    pairs = list(zip(old.splitlines(True), new.splitlines(True), strict=True))
    lines = "".join(f" {a}" if a == b else f"-{a}+{b}" for a, b in pairs)
    return f"--- a/{path}\n+++ b/{path}\n@@ -1,{len(pairs)} +1,{len(pairs)} @@\n{lines}"


def with_deltas(data):
    return binary_patch(ZEROS, b"\0", block("delta", data))


PAST_A_LIMIT = {
    "nested parts": (lambda: MAIL + "".join(map(multipart, range(20_000))) + PATCH, "4 deep"),
    "a huge literal": (
        lambda: binary_patch(ZEROS, b"\0", block("literal", b"\0", 1 << 40)),
        "raise limits.document-size",
    ),
    "many large literals": (
        lambda: binary_patch(ZEROS, b"\0", block("literal", b"\0", 500 << 20)) * 40,
        "raise limits.expanded-size",
    ),
    "a delta that copies without end": (
        lambda: with_deltas(delta(len(ZEROS), 80_000 << 16, b"\x80" * 80_000)),
        "raise limits.document-size",
    ),
    "many tiny copies": (
        lambda: with_deltas(delta(len(ZEROS), 1 << 20, b"\x90\x01" * (1 << 20))) * 40,
        "raise limits.delta-size",
    ),
    "a long lock": (lambda: added("uv.lock", "a = 1\n" * 500_000), "raise limits.lock-lines"),
    "nested arrays": (lambda: added("uv.lock", f"a = {'[' * 99_999}{']' * 99_999}\n"), "32 deep"),
    "a dotted key": (lambda: added("uv.lock", '"=".' * 20_000 + "a = 1\n"), "32 deep"),
    "dotted keys within each other": (
        lambda: added(
            "uv.lock", f"[[package]]\na = {('{' + 'a.' * 30 + 'a = ') * 99}1{'}' * 99}\n"
        ),
        "32 deep",
    ),
    "many releases of one package": (
        lambda: added("uv.lock", uv_lock(made_up("a", f"1.{n}") for n in range(3000))),
        "more than 100 releases",
    ),
    "many hashes of one file": (
        lambda: added(
            "pylock.toml",
            "[[packages]]\n[[packages.wheels]]\n[packages.wheels.hashes]\n"
            + "".join(f'h{n} = "{n}x"\n' for n in range(20_000)),
        ),
        "more than 100 hashes",
    ),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_document_past_a_limit_is_refused(tmp_path, name):
    document, advice = PAST_A_LIMIT[name]
    write(tmp_path, {"a.patch": document(), "f": ZEROS})
    result = capped("check", tmp_path / "a.patch", "--root", tmp_path)
    assert result.returncode in (1, 2)
    assert advice in result.stdout
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("limit", ["lock-size=2000", "lock-lines=30"])
def test_a_whole_lock_past_a_limit_is_refused_and_approves_nothing(tmp_path, limit):
    old = uv_lock(made_up(name, "1.0") for name in "abcdefgh")
    diff = lock_diff("uv.lock", old, old.replace("size = 1012", "size = 1", 1))
    write(tmp_path, {"uv.lock": old, "a.diff": diff, "in/a.diff": diff})
    assert check(tmp_path / "in/a.diff", "--limit", limit).codes == []
    arguments = tmp_path / "a.diff", "--root", tmp_path, "--limit", limit
    assert check(*arguments).codes == ["too-large"]
    write(tmp_path, {"hunkwise-approvals.toml": "version = 1\n"})
    assert check(*arguments, "--ignore", "too-large").codes == ["unreviewed-upgrade"]


@pytest.mark.parametrize("form", ["text", "json", "markdown"])
@pytest.mark.parametrize("name", ["patches", "patches/series", "patches/a.patch"])
def test_a_summary_fails_for_a_lock_past_a_limit(tmp_path, name, form):
    diff = added("uv.lock", uv_lock(made_up(name, "1.0") for name in "abcdefgh"))
    write(tmp_path, {"patches/a.patch": diff, "patches/series": "a.patch\n"})
    assert cli("summary", tmp_path / name, "--format", form).status == 0
    result = cli("summary", tmp_path / name, "--format", form, "--limit", "lock-lines=30")
    assert (result.status, "raise limits.lock-lines" in result.err) == (2, True)


def test_deep_approvals_are_refused(tmp_path):
    diff = added("uv.lock", uv_lock([made_up("a", "1.0")]))
    write(tmp_path, {"a.diff": diff, "hunkwise-approvals.toml": "a." * 50_000 + "a = 1\n"})
    result = capped("check", tmp_path / "a.diff")
    assert (result.returncode, "32 deep" in result.stderr) == (2, True)


LONG_MAIL = {
    "soft line ends": lambda: PRINTABLE + f"{'x' * 70}=\n" * 100_000 + "\n" + PATCH,
    "base64": lambda: (
        "Content-Transfer-Encoding: base64\n\n"
        + base64.encodebytes(f"{'x' * 7_000_000}\n{PATCH}".encode()).decode()
    ),
    "flowed": lambda: (
        f"Content-Type: text/plain; format=flowed\n{PRINTABLE}"
        + f"{'x' * 70} \n" * 100_000
        + f"end\n{PATCH}"
    ),
    "parts that inherit a long type": lambda: (
        f"{multipart(0)}Content-Type: {'x' * 1_000_000}\n\n"
        + f"--0=\n{PRINTABLE}x\n" * 10_000
        + f"--0=\n\n{PATCH}"
    ),
}


@pytest.mark.parametrize("name", LONG_MAIL)
def test_a_long_mail_is_read(tmp_path, name):
    write(tmp_path, {"a.eml": MAIL + LONG_MAIL[name](), "f": "a\n"})
    result = capped("check", tmp_path / "a.eml", "--root", tmp_path)
    assert (result.returncode, "1 verified" in result.stdout) == (0, True)


def test_thousands_of_packages_are_approved_and_checked(tmp_path):
    old, new = (
        requirements(made_up(f"p{n}", version, sdist=False) for n in range(4000))
        for version in "12"
    )
    diff = write(tmp_path, {"a.diff": rewritten("requirements.txt", old, new)}) / "a.diff"
    approved = capped("approve", diff, "--reviewer", "T", "--approvals", write_empty(tmp_path))
    assert "Approved 4,000 packages" in approved.stdout
    result = capped("check", diff)
    assert (result.returncode, "4,000 not read" in result.stdout) == (0, True)


def write_empty(folder):
    """A file of approvals that holds only a long comment."""
    name = "hunkwise-approvals.toml"
    return write(folder, {name: "#\n" * 100_000 + "version = 1\n"}) / name


def test_thousands_of_hashes_of_one_release_are_replaced(tmp_path):
    old, new = (
        requirements([made_up("a", "1", [f"py{n}-none-{tag}" for n in range(20_000)])])
        for tag in "ab"
    )
    write(tmp_path, {"a.diff": rewritten("requirements.txt", old, new)})
    assert "A hash of a 1 was replaced" in capped("check", tmp_path / "a.diff").stdout


def test_a_long_quoted_option_is_reported_as_unread(tmp_path):
    write(tmp_path, {"a.diff": added("requirements.txt", f"a==1 --hash='{'a' * 5_000_000}'\n")})
    assert "could not be read" in capped("check", tmp_path / "a.diff").stdout


SDISTS = {
    "deep folders": (
        lambda: b"".join(member(f"demo-1.1/{n}/{'a/' * 2000}x") for n in range(1000)),
        (0, "1,000 added"),
    ),
    "tiny fields": (
        lambda: member("demo-1.1/x", b"5 a=\n" * 200_000, type=tarfile.XGLTYPE) * 10,
        (2, "far more fields"),
    ),
    "a huge header": (
        lambda: member("demo-1.1/x", type=tarfile.XHDTYPE, size=1 << 32),
        (2, "extended headers"),
    ),
    "a huge member": (lambda: member("demo-1.1/x", size=1 << 40), (2, "limits.expanded-size")),
    "many members": (lambda: member("demo-1.1/x") * 20_000, (2, "limits.archive-members")),
}


@pytest.mark.parametrize("name", SDISTS)
def test_a_hostile_sdist_is_read_or_refused(tmp_path, name):
    blocks, (status, words) = SDISTS[name]
    pair = sdist(tmp_path, {}), sdist(tmp_path, {}, "1.1", more=blocks())
    result = capped("summary", *pair, "--limit", "archive-members=19000")
    assert (result.returncode, words in result.stdout + result.stderr) == (status, True)
