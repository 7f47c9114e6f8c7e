"""Holds a diffstat, `--summary`, `--raw` and `similarity index` lines to the files they sum up."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice

from hunkwise.changes.changeset import Changes
from hunkwise.changes.difference import Difference
from hunkwise.changes.model import FileChange, Verdict
from hunkwise.changes.verify.summed_file import Real, SummedFile, summed_files
from hunkwise.sources.files import SourceError, read_if_present
from hunkwise.syntax.blob_ids import has_id
from hunkwise.syntax.model import Section, Side, Status
from hunkwise.syntax.stats import Block, Form, StatLine, blocks_in
from hunkwise.text import Text, is_binary
from hunkwise.wording import count, quoted

_MOST_IN_A_BLOCK = 10
_LISTS_EVERY_FILE = (Form.STAT, Form.NUMSTAT, Form.RAW)
_LETTERS = {Status.ADDED: "A", Status.REMOVED: "D", Status.RENAMED: "R", Status.COPIED: "C"}
_VERBS = {"create": "A", "delete": "D", "rename": "R", "copy": "C", "rewrite": "M"}


def false_stats(changes: Changes, outer: range) -> Iterator[Difference]:
    """Compare only what sums up true sections. A false one has a finding of its own."""
    account, text, real = changes.account or changes.git, changes.text, _real(changes)
    assert account

    def is_true(section: Section) -> bool:
        verification = account.verification(section)
        if verification.verdict is Verdict.UNCHECKED:
            return not (section.hunks or verification.omits or verification.is_reported)
        return verification.verdict is Verdict.VERIFIED

    with suppress(SourceError):  # The sections report a file that cannot be read.
        for section in filter(is_true, changes.changeset.sections):
            yield from SummedFile(text, [section], real).false_scores()
        for block in blocks_in(text, changes.changeset, outer, may_be_log=not changes.account):
            if all(map(is_true, block.sections)):
                yield from islice(_in_block(text, block, real), _MOST_IN_A_BLOCK)


def _real(changes: Changes) -> Real:
    account, git = changes.account, changes.git

    def mode(section: Section, side: Side) -> str | None:
        if account:
            path = account.in_wheels(section).side_path(side)
            return path and account.pair.side(side).mode(path)
        entry = git and git.commit and git.commit.entry(side, section.side_path(side))
        return entry.mode if entry else None

    def data(section: Section, side: Side) -> bytes | None:
        if account:
            path = account.in_wheels(section).side_path(side)
            return read_if_present(account.pair.side(side), path)
        change = FileChange(section.path, section.old_path, section.status, section=section)
        blob = git and git.sides(change).side(side)
        return blob.data if blob else None

    def size(section: Section, side: Side) -> int | None:
        if account:
            path = account.in_wheels(section).side_path(side)
            return account.pair.side(side).size(path) if path else None
        content = data(section, side)
        return None if content is None else len(content)

    return Real(mode, data, size)


def _in_block(text: Text, block: Block, real: Real) -> Iterator[Difference]:
    files = summed_files(text, block.sections, real)
    by_name = {name: file for file in files for name in file.usual_names}
    unlisted = {stat.form: dict.fromkeys(files) for stat in block.lines}
    unknown: set[Form] = set()
    file = None
    for stat in block.lines:
        form, match, waiting = stat.form, stat.match, unlisted[stat.form]
        if form is Form.MORE:
            unknown.add(Form.STAT)
            continue
        if form is Form.TOTALS:
            fault = _in_totals(match, files)
        elif not (name := match["name"]):  # A mode change below its file's move.
            fault = _in_modes(match, file) if file else "it names no file"
        elif file := _file_of(stat, waiting, by_name.get(name)):
            fault = _FAULTS[form](match, file)
            del waiting[file]
        else:
            unknown.add(form)
            other = "other " * any(each.is_named(name) for each in files)
            fault = f"the diff has no {other}change to {quoted(name)}"
        if fault:
            yield Difference(text.line_span(stat.line), f"This line is false: {fault}")
    for form, line in {stat.form: stat.line for stat in block.lines}.items():
        if form in _LISTS_EVERY_FILE and form not in unknown and (rest := [*unlisted[form]]):
            more = f" and {count(len(rest) - 1, 'other file')}" if rest[1:] else ""
            message = f"This list leaves out {rest[0].name}{more}, which the diff changes"
            yield Difference(text.line_span(line), message)


def _file_of(
    stat: StatLine, waiting: dict[SummedFile, None], usual: SummedFile | None
) -> SummedFile | None:
    """Of the files that a shortened name fits, take the first of which the line is true."""
    first = None
    for file in chain([usual] if usual and usual in waiting else [], waiting):
        if file.is_named(stat.match["name"]):
            if file is usual or not _FAULTS[stat.form](stat.match, file):
                return file
            first = first or file
    return first


def _counts(added: int, removed: int) -> str:
    return f"{count(added, 'added line')} and {removed:,} removed"


def _in_totals(match: re.Match[str], files: list[SummedFile]) -> str:
    texts = [file for file in files if not file.is_binary]
    added, removed = sum(file.added for file in texts), sum(file.removed for file in texts)
    is_right = (int(match["added"] or 0), int(match["removed"] or 0)) == (added, removed)
    is_open = not is_right and any(f.may_count_less or _is_forced_text(f) for f in texts)
    if int(match["files"]) == len(files) and (is_right or is_open):
        return ""
    return f"the diff has {count(len(files), 'file')}, with {_counts(added, removed)}"


def _is_forced_text(file: SummedFile) -> bool:
    """Tell whether `--text` gave hunks to a file that a diffstat still calls binary."""
    return file.has_lines and any(is_binary(file.data(side) or b"") for side in Side)


def _as_binary(file: SummedFile) -> str:
    if file.is_binary or not file.has_lines or _is_forced_text(file):
        return ""
    return f"{file.name} is text, with {_counts(file.added, file.removed)}"


def _as_text(file: SummedFile, fits: Callable[[int, int], bool]) -> str:
    if file.is_binary:
        return f"{file.name} is binary" if not fits(0, 0) or any(map(file.size, Side)) else ""
    added, removed = file.added, file.removed
    if fits(added, removed) or (file.may_count_less and fits(added - 1, removed - 1)):
        return ""
    return f"{file.name} has {_counts(added, removed)}"


def _in_stat(match: re.Match[str], file: SummedFile) -> str:
    if match["note"] and (fault := _in_note(match["note"], file)):
        return fault
    if match["lines"]:
        lines, plus, minus = (
            int(match["lines"]),
            len(match["plus"] or ""),
            len(match["minus"] or ""),
        )
        # A bar may be scaled down, but never up.
        return _as_text(file, lambda a, r: a + r == lines and plus <= a and minus <= r)
    for side in Side if match["old"] else ():
        if (size := file.size(side)) is not None and size != int(match[side.value]):
            return f"the {side} {file.name} has {count(size, 'byte')}"
    return _as_binary(file)


def _in_note(note: str, file: SummedFile) -> str:
    """Compare what `--compact-summary` adds to a name."""
    old, new = map(file.mode, Side)
    marks = {"100755": "x", "120000": "l"}
    before, after = marks.get(old or ""), marks.get(new or "")
    if file.status is Status.ADDED:
        true = {f"new +{after}" if after else "new"}
    elif file.status is Status.REMOVED:
        true = {"gone"}
    else:
        true = {f"mode +{after}", f"mode -{before}"} if before != after else set()
    return "" if note in true else f"{file.name} is {file.status}, and has mode {new or old}"


def _in_numstat(match: re.Match[str], file: SummedFile) -> str:
    if not match["added"]:
        return _as_binary(file)
    return _as_text(file, lambda *real: real == (int(match["added"]), int(match["removed"])))


def _in_status(letter: str, score: str | None, file: SummedFile) -> str:
    if letter != ("T" if file.changes_type else _LETTERS.get(file.status, "M")):
        return f"{file.name} {'changes its type' if file.changes_type else f'is {file.status}'}"
    if score and file.score not in (None, int(score)):
        return f"the header of {file.name} says {file.score}%"
    return file.similarity_fault(int(score)) if score and letter in "RC" else ""


def _in_mode(stated: str, file: SummedFile, side: Side) -> str:
    mode = file.mode(side)
    return "" if mode in (None, stated) else f"the {side} mode of {file.name} is {mode}"


def _in_modes(match: re.Match[str], file: SummedFile) -> str:
    old, new = (_in_mode(match[f"{side}_mode"], file, side) for side in Side)
    return old or new


def _in_raw(match: re.Match[str], file: SummedFile) -> str:
    if fault := _in_status(match["status"], match["score"], file) or _in_modes(match, file):
        return fault
    for side in Side:
        stated = match[side.value]
        data = file.data(side) if stated.strip("0") else None  # Zeros stand for any unstaged file.
        if data is not None and not (file.exists(side) and has_id(data, stated, file.mode(side))):
            return f"the {side} blob id of {file.name} is not {stated}"
    return ""


def _in_creation(match: re.Match[str], file: SummedFile) -> str:
    side = Side.NEW if match["verb"] == "create" else Side.OLD
    return _in_status(_VERBS[match["verb"]], None, file) or _in_mode(match["mode"], file, side)


def _in_similar(match: re.Match[str], file: SummedFile) -> str:
    if file.changes_type and match["verb"] == "rewrite":
        return ""
    return _in_status(_VERBS[match["verb"]], match["score"], file)


_FAULTS = {
    Form.STAT: _in_stat,
    Form.NUMSTAT: _in_numstat,
    Form.RAW: _in_raw,
    Form.CREATE_OR_DELETE: _in_creation,
    Form.MODE_CHANGE: _in_modes,
    Form.SIMILAR: _in_similar,
}
