"""Server commands. Each takes one object; docs/protocol.md lists their fields and results."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from lsprotocol import types

from hunkwise.lsp.commands import (
    about_view,
    applying,
    editing,
    export,
    forwarding,
    mail,
    motions,
    notes,
    origin,
    packages,
    resolving,
    review,
    side_by_side,
    wheels,
)
from hunkwise.lsp.commands.call import Call
from hunkwise.lsp.protocol import Refusal
from hunkwise.lsp.session import Session


def _in_worker(work: Callable[[Call], object]) -> Callable[[Call], Awaitable[object]]:
    return lambda call: call.session.run(partial(work, call))


COMMANDS: dict[str, Callable[[Call], Awaitable[Any]]] = {
    "hunkwise.nextHunk": partial(motions.step, direction=1, by_hunk=True),
    "hunkwise.previousHunk": partial(motions.step, direction=-1, by_hunk=True),
    "hunkwise.nextFile": partial(motions.step, direction=1, by_hunk=False),
    "hunkwise.previousFile": partial(motions.step, direction=-1, by_hunk=False),
    "hunkwise.nextUnviewed": motions.next_unviewed,
    "hunkwise.changedFiles": _in_worker(review.changed_files),
    "hunkwise.sideBySide": side_by_side.side_by_side,
    "hunkwise.openFile": motions.open_file,
    "hunkwise.aboutView": _in_worker(about_view.about_view),
    "hunkwise.markViewed": review.mark_viewed,
    "hunkwise.setNote": notes.set_note,
    "hunkwise.notes": _in_worker(notes.notes),
    "hunkwise.exportReview": export.export_review,
    "hunkwise.fetchWheels": wheels.fetch_wheels,
    "hunkwise.completeDiff": wheels.complete_diff,
    "hunkwise.compareWheels": wheels.compare_wheels,
    "hunkwise.openRecord": wheels.open_record,
    "hunkwise.packages": _in_worker(packages.listed),
    "hunkwise.openSignal": packages.open_signal,
    "hunkwise.approve": packages.approve,
    "hunkwise.decodedMail": mail.decoded_mail,
    "hunkwise.setOrigin": origin.set_origin,
    editing.COMMAND: editing.apply_edit,
    applying.COMMAND: applying.change_made,
    resolving.COMMAND: resolving.step_taken,
    "hunkwise.sourcePosition": forwarding.source_position,
}


def execute(session: Session, params: types.ExecuteCommandParams) -> Awaitable[Any]:
    if params.command not in COMMANDS:
        raise Refusal(f"Unknown command {params.command!r}", types.ErrorCodes.InvalidParams)
    arguments = next(iter(params.arguments or ()), None)
    return COMMANDS[params.command](Call(session, arguments, params.work_done_token))
