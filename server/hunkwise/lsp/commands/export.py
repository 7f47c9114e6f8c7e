"""The command that writes a review out."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Collection
from datetime import datetime
from pathlib import Path

from lsprotocol import types

from hunkwise.ide.export.github import as_github
from hunkwise.ide.export.mail import as_mail
from hunkwise.ide.export.report import as_report
from hunkwise.ide.export.submission import Decision, Export, Submission
from hunkwise.ide.locations import View
from hunkwise.lsp.commands.call import Call
from hunkwise.lsp.documents import Snapshot
from hunkwise.lsp.protocol import Refusal
from hunkwise.sources.git.identity import identity
from hunkwise.sources.outbox import write_export
from hunkwise.wording import clip, escape_unprintable, quoted

_FORMATS = {"markdown": as_report, "mail": as_mail, "github": as_github}
_LONGEST_REVIEWER = 200


async def export_review(call: Call) -> dict[str, object]:
    form = _choice(call, "format", _FORMATS, "markdown")
    decision = Decision(_choice(call, "decision", list(Decision), Decision.COMMENT.value))
    message, named = (call.get(name, str, "").strip() for name in ("message", "reviewer"))
    show = call.get("show", bool, False)

    def work() -> Export:
        own = call.diff.renewed()  # One that no edit can make stale.
        reviewer = " ".join((named or identity(_folder_of(own))).split())
        submission = Submission(
            own.context.storage().review(),
            own.source.name,
            own.findings(),
            decision,
            message,
            escape_unprintable(clip(reviewer, _LONGEST_REVIEWER)),
            datetime.now().astimezone().date(),
        )
        return _FORMATS[form](submission)

    export = await call.session.run(work, slow=True)
    result: dict[str, object] = {"files": [file._asdict() for file in export.files]}
    name, text = export.files[0]
    location = None
    if form == "markdown":
        result["markdown"] = text
        location = await call.open(lambda: View(name, text, lambda: text)) if show else None
    elif show:
        first = await call.session.run(lambda: write_export(export.files) / name)
        location = await call.open(lambda: first)
        call.session.client.tell(_how_to_send(export, first))
    return result | {"uri": location and location.uri}


def _choice(call: Call, name: str, choices: Collection[str], default: str) -> str:
    if (value := call.get(name, str, default)) not in choices:
        message = f"The {name} is {quoted(value)}; use one of {', '.join(choices)}"
        raise Refusal(message, types.ErrorCodes.InvalidParams)
    return value


def _folder_of(snapshot: Snapshot) -> Path | None:
    if git := snapshot.context.analysis.evidence.git:
        return git.blobs.repository.location
    return snapshot.source.path and snapshot.source.path.parent


def _how_to_send(export: Export, first: Path) -> str:
    def argument(word: re.Match[str]) -> str:
        path = str(first if word[0] == "FILE" else first.parent)
        return f'"{path}"' if os.name == "nt" else shlex.quote(path)

    command = re.sub("FILE|FOLDER", argument, export.command)
    return " ".join(["Nothing was sent.", *export.advice, f"To send the review, run: {command}"])
