"""Mail is read as `git am` reads it."""

import base64
import gzip
import os
import quopri
import subprocess
import textwrap
from random import Random

import pytest

from hunkwise.syntax.document import Document
from hunkwise.text import to_bytes
from support.builders import write
from support.checks import analyse, check, cli, findings, problems, summary
from support.git import commit, git, random_change

ROUNDS = int(os.environ.get("HUNKWISE_TEST_SEEDS", "25"))
ENVELOPE = b"From git@z Thu Jan  1 00:00:00 1970\n"
HEADER = b"From: T <t@example.invalid>\nSubject: [PATCH] Bump\n"
PATCH = b"diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n one\n-x = 1\n+x = 2\n"
TREE = {"f": "one\nx = 1\n"}
TRANSFERS = {"8bit": bytes, "base64": base64.encodebytes, "Quoted-Printable": quopri.encodestring}


def part(body, transfer="base64", kind="text/plain"):
    header = f"Content-Type: {kind}\nContent-Transfer-Encoding: {transfer}\n\n"
    return header.encode() + TRANSFERS[transfer](body)


def multipart(boundary, *parts):
    header = b'Content-Type: multipart/mixed;\n\tboundary="%b"\n\nPreamble\n' % boundary
    return header + b"".join(b"--%b\n%b\n" % (boundary, p) for p in parts) + b"--%b--\n" % boundary


def random_part(random, body):
    transfer, flow = random.choice(list(TRANSFERS)), random.choice([None, None, "no", "yes"])
    if not flow:
        return part(body, transfer)
    soft_break = b"  \n" if flow == "yes" else b" \n"
    lines = (b" " + line.replace(b" ", soft_break, 1) for line in body.split(b"\n")[:-1])
    kind = f"text/plain; format=flowed;\n delsp={flow}"
    return part(b"".join(line + b"\n" for line in lines), transfer, kind)


def random_mail(random, patch):
    if random.random() < 0.5:
        return HEADER + random_part(random, b"Bump.\n---\n" + patch)
    message = random_part(random, b"Bump.\n")
    message = multipart(b"inner", message) if random.random() < 0.3 else message
    return HEADER + multipart(b"=_outer", message, random_part(random, patch))


def patches_by_git(folder, mailbox):
    folder.mkdir()
    git(folder, "mailsplit", "-b", "-o.", stdin=mailbox)
    for mail in sorted(folder.glob("0*")):
        git(folder, "mailinfo", "message", "patch", stdin=mail.read_bytes())
        yield (folder / "patch").read_bytes()


def from_first_file(data):
    return data[data.index(b"diff --git") :].rstrip(b"\n")


def test_decoding_gives_the_patch_that_git_extracts(tmp_path):
    for seed in range(ROUNDS):
        random, folder = Random(seed), tmp_path / str(seed)
        for files in random_change(random):
            commit(folder, files | {"count": str(random.random())})
        patch = git(folder, "diff", "HEAD~").stdout
        mails = [random_mail(random, patch) for _ in range(random.randint(1, 3))]
        bare = len(mails) == 1 and random.random() < 0.7
        mailbox = mails[0] if bare else b"".join(ENVELOPE + mail + b"\n" for mail in mails)
        mailbox = mailbox.replace(b"\n", b"\r\n") if random.random() < 0.3 else mailbox
        document = Document.from_bytes(mailbox)
        theirs = list(patches_by_git(folder / "split", mailbox))
        if document.unread:  # A last line that ends in a space flows on into nothing.
            assert not all(patch.endswith(b"\n") for patch in theirs), seed
            continue
        assert len(document.changesets) == len(mails), seed
        if decoded := document.decoded:
            assert (decoded.is_decoded, document.sections) == (True, []), seed
            ours = to_bytes(str(decoded.text)).split(ENVELOPE)[not bare :]
            assert list(map(from_first_file, ours)) == list(map(from_first_file, theirs)), seed
        else:
            assert document.sections, seed


@pytest.mark.parametrize("envelope", [ENVELOPE, b""])
def test_an_encoded_mail_is_found_checked_and_summarised(tmp_path, envelope):
    write(tmp_path, TREE | {"in/a.eml": envelope + HEADER + part(PATCH)})
    result = cli("check", tmp_path / "in", "--root", tmp_path, "--strict")
    assert (result.status, "1 verified" in result.out, "Against" in result.out) == (0, True, True)
    assert [file["path"] for file in summary(tmp_path / "in/a.eml")["files"]] == ["f"]


def test_a_finding_is_on_its_raw_line_and_has_no_fix(tmp_path):
    mail = HEADER + part(
        b"long " * 40 + b"\n" + PATCH.replace(b"+1,2", b"+1,3"), "Quoted-Printable"
    )
    [found] = findings(mail.decode())
    assert (found.code, found.fix) == ("hunk-count", None)
    assert mail.split(b"\n")[found.span.line].startswith(b"@@")
    path = write(tmp_path, {"a.eml": mail}) / "a.eml"
    assert cli("check", path, "--fix", "--unsafe-fixes").status == 1
    assert path.read_bytes() == mail


@pytest.mark.parametrize("option", ["--attach", "--inline"])
def test_mail_that_needs_no_decoding_is_fixed_in_place(tmp_path, option):
    commit(tmp_path, TREE)
    commit(tmp_path, {"f": "one\nx = 2\n"})
    mail = git(tmp_path, "format-patch", "-1", "--stdout", option).stdout
    path = write(tmp_path, {"a.patch": mail.replace(b"+1,2", b"+1,7")}) / "a.patch"
    assert cli("check", path, "--fix").status == 0
    assert path.read_bytes() == mail


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (part(PATCH)[:-7] + b"\n", "damaged"),
        (part(PATCH[:-1]), "middle of a hunk"),
        (part(gzip.compress(PATCH, mtime=0), kind="application/gzip"), "binary"),
        (part(PATCH.decode().encode("utf-16")), "binary"),
        (b"Content-Type: multipart/mixed; boundary=absent\n\n" + PATCH, "boundary"),
        (b"Content-Transfer-Encoding: x-uuencode\n\nbegin 644 f\n", "uuencoded"),
    ],
    ids=["base64", "newline", "gzip", "utf-16", "boundary", "uuencode"],
)
def test_mail_that_cannot_be_decoded_is_never_passed(tmp_path, body, words):
    commit(tmp_path, TREE)
    path = write(tmp_path, {"in/a.eml": HEADER + body}) / "in/a.eml"
    assert git(tmp_path, "am", path, check=False).returncode
    result = check(path.parent, "--root", tmp_path)
    assert (result.status, result.codes, words in result.err) == (2, ["unsupported-format"], True)


@pytest.mark.parametrize(
    "footer",
    [
        "-- \n-- \n2.39.5\n",
        "-- \n2.39.5\n\n-- \nA list\n",
        "-- \n\n A list\n",
        "-- \n- A name\n",
        "_" * 47 + "\nA list\n - leave it\n",
        "-" * 69 + "\nTo leave, write\n",
        "-" * 69 + "\n To leave, write\n",
        "-=" * 11 + "-\nLinks\n" + "-=" * 11 + "-\n",
    ],
)
def test_a_footer_straight_after_a_hunk(tmp_path, footer):
    commit(tmp_path, TREE)
    mail = ENVELOPE + HEADER + b"\n" + PATCH + footer.encode()
    assert problems(mail.decode()) == problems(mail.decode(), root=tmp_path) == []
    git(tmp_path, "am", stdin=mail)


def test_a_footer_after_base64_and_a_picture_are_no_damage():
    picture = HEADER + part(b"\x89PNG\0", kind="image/png")
    mailbox = ENVELOPE + HEADER + part(PATCH + b"-- \n2.39\n") + b"\n___\nA list\n\n"
    assert findings((mailbox + ENVELOPE + picture).decode()) == []


def test_lines_past_the_counts_are_not_taken_for_a_footer():
    mail = HEADER + b"\n" + PATCH.replace(b",2", b",3") + b" two\n-- \n+more\n"
    assert [found.code for found in problems(mail.decode())] == ["hunk-count"]


def test_a_bare_mail_has_a_heading_and_one_without_a_patch_is_no_diff(tmp_path):
    [changeset] = analyse((HEADER + b"\n" + PATCH).decode()).document.changesets
    assert (changeset.heading.subject, changeset.heading.history) == ("[PATCH] Bump", False)
    for body in (b"\nHello\n", part(b"Hello\n")):
        assert check(write(tmp_path, {"a.eml": HEADER + body}) / "a.eml").status == 2


def test_a_message_may_speak_of_submodules_and_other_forms():
    message = b"""
        Submodule lib 1111111..2222222:
        *** Begin Patch
        *** Update File: f
        @@ -1 +1 @@
        -a
        <<<<<<< SEARCH
        ---
        """
    analysis = analyse(HEADER.decode() + textwrap.dedent(message.decode()) + PATCH.decode())
    assert (analysis.tally.unchecked, findings(str(analysis.text))) == (1, [])


def test_an_editor_opens_the_decoded_mail_and_checks_it_against_the_tree(server, tmp_path):
    patch = PATCH.replace(b"one", b"\xe9\r").replace(b"x = 1", b"x = 0")
    write(tmp_path, {"f": b"\xe9\r\nx = 1\n", "a.eml": HEADER + part(patch)})
    uri = server.open(tmp_path / "a.eml", language="mail")
    [raw] = server.diagnostics(uri)
    assert [symbol["name"] for symbol in server.ask("documentSymbol", uri)] == ["[PATCH] Bump"]
    [lens] = server.ask("codeLens", uri)
    [action] = server.actions(uri, 5).values()
    assert lens["command"]["title"] == action["title"] == "Open the decoded mail"
    assert lens["command"]["command"] == action["command"]["command"] == "hunkwise.decodedMail"
    view = server.command("decodedMail", uri=uri)["uri"]
    content = server.content(view).replace("\r", "")
    [found] = server.diagnostics(server.open(view, content))
    assert found["message"] == raw["message"]
    assert content.split("\n")[found["range"]["start"]["line"]] == "-x = 0"


@pytest.mark.parametrize("depth", [4, 5])
def test_parts_nest_as_deep_as_git_reads_them(tmp_path, depth):
    body = part(PATCH)
    for level in range(depth):
        body = multipart(b"%d=" % level, body)
    command = ["git", "mailinfo", "message", "patch"]
    theirs = subprocess.run(command, input=HEADER + body, cwd=tmp_path, capture_output=True)
    is_read = not Document.from_bytes(HEADER + body).unread
    assert is_read == (theirs.returncode == 0) == (depth == 4)


def test_a_subject_in_a_charset_that_is_not_ascii_stays_as_it_is():
    """Found by the fuzzer."""
    mail = HEADER.replace(b"Bump", "=?é?q?x?=".encode()) + b"\n" + PATCH
    [changeset] = Document.from_bytes(mail).changesets
    assert changeset.heading.subject == "[PATCH] =?é?q?x?="


def test_damaged_mail_is_checked_on_its_own_lines_or_refused(tmp_path):
    pieces = [b"", b"\n", b"=", b"=\n", b" ", b"\r", b"\0", b"\xff", b"--", b"\n--inner--\n", b"=?"]
    for seed in range(ROUNDS * 8):
        random = Random(seed)
        mail = ENVELOPE + random_mail(random, PATCH)
        for _ in range(random.randint(1, 3)):
            at = random.randrange(len(mail))
            mail = mail[:at] + random.choice(pieces) + mail[at + random.choice([0, 1, 20]) :]
        write(tmp_path, TREE | {"a.eml": mail})
        result, document = check(tmp_path / "a.eml", "--root", tmp_path), Document.from_bytes(mail)
        assert result.status or not document.unread, seed
        lines = range(len(document.decoded.text)) if document.decoded else ()
        assert all(0 <= document.raw_line(line) < len(document.text) for line in lines), seed
