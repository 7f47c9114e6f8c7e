"""Replies to a series. `git send-email` hands them to a script, so nothing leaves the machine."""

import email
import email.policy
import shlex
from pathlib import Path

import pytest

from hunkwise.lsp.uris import path_of
from support.builders import write
from support.git import git
from support.needs import missing
from support.places import output
from support.reviews import exported, line_in, note

ADA = "Ada Lovelace <ada@example.org>"
PATCH = "---\ndiff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+é\n"
SENDMAIL = """#!/bin/sh
cd "$(dirname "$0")/sent" && n=$(ls | wc -l) && printf '%s\\n' "$@" > "$n.to" && cat > "$n.eml"
"""


def mail(*fields, body=PATCH):
    return f"From {'a' * 40} Mon Sep 17 00:00:00 2001\n" + "\n".join([*fields, "", body])


@pytest.fixture
def send(server, tmp_path):
    """Export, and run the command that the message gives. Gives each mail with its recipients."""
    programs = Path(output(tmp_path, "--exec-path").decode().strip())
    if not (programs / "git-send-email").exists():
        missing("git send-email is absent; get it with your system's package manager")
    write(tmp_path, {"sendmail": SENDMAIL})
    (tmp_path / "sendmail").chmod(0o755)
    (tmp_path / "sent").mkdir()

    def send(uri, **arguments):
        result = server.command("exportReview", uri=uri, format="mail", show=True, **arguments)
        message = server.wait_for("window/showMessage", lambda p: "send-email" in p["message"])
        command = shlex.split(message["message"].partition("run: git ")[2])
        assert path_of(result["uri"]) == Path(command[-1], result["files"][0]["name"])
        command += [f"--smtp-server={tmp_path / 'sendmail'}", "--confirm=never", f"--from={ADA}"]
        command += ["--suppress-cc=self"]
        assert git(tmp_path, *command, "--dry-run", stdin=b"").stdout.count(b"Dry-OK") == len(
            result["files"]
        )
        git(tmp_path, *command, stdin=b"")
        return [
            (
                email.message_from_bytes(path.read_bytes(), policy=email.policy.default),
                path.with_suffix(".to").read_text().split()[1:],
            )
            for path in sorted((tmp_path / "sent").glob("*.eml"))
        ]

    return send


@pytest.fixture
def series(repo):
    options = "--to=list@example.org", "--cc=Zoë <z@example.org>", f"--cc={ADA}", "--no-signature"
    text = output(repo, "format-patch", "--stdout", "--cover-letter", "-2", *options).decode()
    head, *mails = text.split("\nFrom: ")
    fields = ["Message-Id: <0@example.org>"]
    fields += [f"Message-Id: <{n}@example.org>\nReferences: <0@example.org>" for n in (1, 2)]
    return head + "".join(f"\n{f}\nFrom: {m}" for f, m in zip(fields, mails, strict=True))


def test_a_series(server, repo, series, send, snapshot):
    uri = server.open(write(repo, {"series.mbox": series}) / "series.mbox")
    assert len(exported(server, uri, "mail")) == 2
    note(server, uri, line_in(series, "*** BLURB"), "Say what it is for.")
    note(server, uri, line_in(series, "-    text"), "Schön.\n\nBut why?", line_in(series, "+    t"))
    note(server, uri, line_in(series, "+Be warm"), "Be brief.")
    note(server, uri, line_in(series, "+def part"), "A name?")
    note(server, uri, line_in(series, "+    return 'Bye'"), "Too curt.")
    server.command("markViewed", uri=uri, path="notes.txt")
    words = {"decision": "approve", "reviewer": ADA, "message": "Thank you."}
    files = exported(server, uri, "mail", **words)
    assert "".join(f"=== {name}\n{text}" for name, text in files.items()) == snapshot
    sent = send(uri, **words)
    assert [reply["In-Reply-To"] for reply, _ in sent] == [f"<{n}@example.org>" for n in range(3)]
    assert sent[2][0]["References"].split() == ["<0@example.org>", "<2@example.org>"]
    assert sent[1][0]["Subject"] == "Re: [PATCH 1/2] Greet warmly"
    assert sent[1][1] == ["test@example.invalid", "list@example.org", "z@example.org"]
    assert "Schön.\n\nBut why?" in sent[1][0].get_content()
    assert [f"Reviewed-by: {ADA}" in reply.get_content() for reply, _ in sent] == [0, 1, 1]


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("=?utf-8?q?x=0ABcc:_eve@example.org=0A=0Ay?=", "x Bcc: eve@example.org y"),
        ("x\rBcc: eve@example.org\x1b", "x Bcc: eve@example.org\\x1b"),
        ("=?utf-8?q?=3D=3Futf-8=3Fq=3F=3D0A=3F=3D?=", "=?utf-8?q?=0A?="),
        ("RE: Re: Grüße, 世界", "Grüße, 世界"),
        ("界" * 900, "界" * 132 + "…"),
        ("", "(no subject)"),
    ],
    ids=["line break", "controls", "encoded twice", "not ASCII", "long", "empty"],
)
def test_a_subject_stays_a_subject(server, tmp_path, send, subject, expected):
    text = mail("From: a@example.org", f"Subject: {subject}")
    [(reply, recipients)] = send(server.open(write(tmp_path, {"a.eml": text}) / "a.eml"))
    assert (reply["Subject"], reply["Bcc"]) == (f"Re: {expected}", None)
    assert recipients == ["a@example.org"]


def test_only_the_header_names_recipients(server, send):
    text = mail(
        "From: =?utf-8?q?A=0ABcc=3A_eve=40example.org?= <a@example.org>",
        'Cc: -oQ/tmp@example.org, "Doe, Jo" <jo@example.org>,',
        " =?utf-8?q?Zo=C3=AB=2C_B?= <z@example.org>",
        "Message-ID: <1@example.org> Bcc: eve@example.org",
        "Subject: x",
        body=f"Cc: eve@example.org\n{PATCH}",
    )
    uri = server.open("untitled:1", text)
    note(server, uri, line_in(text, "Cc: eve"), "word " * 400)
    [(reply, recipients)] = send(uri, decision="approve", reviewer=f"{ADA}\n")
    assert recipients == ["a@example.org", "jo@example.org", "z@example.org"]
    assert [box.display_name for box in reply["Cc"].addresses] == ["Doe, Jo", "Zoë, B"]
    assert reply["In-Reply-To"] == "<1@example.org>"
    assert ("word " * 400).strip() in reply.get_content()


def test_a_reply_stays_out_of_another_mails_thread(server, send):
    fields = "From: a@example.org", "Subject: x"
    text = mail(*fields, "Message-Id: <1@example.org>") + mail(
        *fields, body=PATCH.replace("/f", "/g")
    )
    sent = send(server.open("untitled:1", text))
    assert [reply["In-Reply-To"] for reply, _ in sent] == ["<1@example.org>", None]


def test_a_plain_diff_with_no_reviewer_and_a_note_whose_line_is_gone(server, tmp_path, snapshot):
    uri = server.open(write(tmp_path, {"fix.diff": PATCH[4:]}) / "fix.diff")
    note(server, uri, 5, "Accent?")
    server.edit(uri, (5, 1), (5, 2), "e")
    result = server.command("exportReview", uri=uri, format="mail", decision="approve", show=True)
    message = server.wait_for("window/showMessage")["message"]
    message = message.replace(str(path_of(result["uri"]).parent), "FOLDER")
    assert f"{message}\n\n{result['files'][0]['text']}" == snapshot


def test_an_export_never_overwrites_another(server, own_folders):
    uri = server.open("untitled:1", PATCH[4:])
    assert server.command("exportReview", uri=uri, format="mail")["uri"] is None
    assert not (own_folders / "state/exports").exists()
    first = path_of(server.command("exportReview", uri=uri, format="mail", show=True)["uri"])
    first.write_text("Edited")
    second = path_of(server.command("exportReview", uri=uri, format="mail", show=True)["uri"])
    assert first.read_text() == "Edited" != second.read_text()
    assert first.parents[1] == second.parents[1] == own_folders / "state/exports"
