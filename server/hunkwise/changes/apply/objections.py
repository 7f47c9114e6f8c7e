"""Where a change fits its file, and the tool refuses it all the same or needs an option."""

from __future__ import annotations

from collections.abc import Mapping

from hunkwise.changes.apply.placement import File, Outcome, Placement
from hunkwise.changes.apply.tool import Tool
from hunkwise.sources.files import SourceError
from hunkwise.sources.folder import Folder
from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Dialect, Section, Side, Status
from hunkwise.text import Text
from hunkwise.wording import escape_unprintable


def objection(
    document: Document,
    section: Section,
    file: File,
    path: str,
    names: tuple[str | None, str | None],
) -> str | None:
    """Say why the tool refuses. `path` is the one of the header's `names` that the tree has."""
    if file.tool.is_git:
        old, new = names
        is_backup = bool(old and new and new.startswith(old))
        if section.status is Status.MODIFIED and new and path != new and not is_backup:
            return (
                f"git looks for {escape_unprintable(new)}, which is not in the tree; only patch "
                f"falls back on {file.name}. Name that on the +++ line"
            )
    return _line_ends(document, section, file) if section.hunks and file.tool else None


def to_spelling(section: Section, old: str | None, new: str | None) -> str | None:
    """Say why git refuses a path as it is spelt. Of a copy, it looks only at the new one."""
    # git drops a second slash from every name but those of the `diff --git` line.
    goes_by_first_line = section.dialect is Dialect.GIT and (
        section.status in (Status.ADDED, Status.REMOVED)
        or (section.status is Status.MODIFIED and not section.hunks)
    )
    for path in filter(None, (new,) if section.status is Status.COPIED else (old, new)):
        name = escape_unprintable(path)
        if "." in path.split("/"):
            return f'git refuses the "." in {name}, though patch takes it; remove it'
        if goes_by_first_line and "//" in path:
            return f'git refuses the "//" in {name}, though patch takes it; remove one'
    return None


def _line_ends(document: Document, section: Section, file: File) -> str | None:
    """git apply keeps every CR, git am drops them, and patch drops them if its headers have one."""
    is_saved_with_crlf = document.text.line_end(section.hunks[0].line) == "\r\n"
    has_crs = _has_old_crs(document.text, section)
    is_crlf_file = bool(file.lines) and file.lines[0].endswith("\r\n")
    if file.tool is Tool.GIT_AM and not document.is_decoded:
        needs_crs = has_crs and (is_crlf_file or not is_saved_with_crlf)
        if needs_crs and not (is_crlf_file and file.converted):
            return f"git am drops the CRs that {file.name} has; apply this with git am --keep-cr"
    elif file.tool is Tool.PATCH:
        drops_crs = document.text.line_end(section.hunks[0].line - 1) == "\r\n"
        if has_crs and drops_crs and (is_crlf_file or not is_saved_with_crlf):
            return f"patch drops the CRs of a patch saved with CRLF, but {file.name} has them"
        if has_crs and is_saved_with_crlf and not (drops_crs or is_crlf_file):
            return f"These hunks have CRLF, but their header and {file.name} have LF"
    elif is_saved_with_crlf and has_crs and not is_crlf_file:
        return (
            f"This patch is saved with CRLF, but {file.name} has LF, so git refuses it; save it "
            "with LF line ends"
        )
    return None


def _has_old_crs(text: Text, section: Section) -> bool:
    return any(
        text.lines[line].endswith("\r") and text.marks[line] in " -"
        for hunk in section.hunks
        for line in range(hunk.body, hunk.end)
    )


def git_converts(document: Document, section: Section, files: Folder, path: str) -> bool:
    """Tell whether git reads a CRLF file as LF, which it does only for a patch with no CRs."""
    from hunkwise.sources.git.line_ends import converts_crlf

    is_saved_with_crlf = document.text.line_end(section.hunks[0].line) == "\r\n"
    if not is_saved_with_crlf and _has_old_crs(document.text, section):
        return False
    try:
        return converts_crlf(files, path)
    except SourceError as error:
        if is_saved_with_crlf:  # The patch can be held to the file as it is.
            return False
        raise SourceError(f"it has CRLF line ends, which git may convert, and {error}") from error


def options_needed(
    text: Text, section: Section, file: File, placements: Mapping[int, Placement]
) -> tuple[str, ...]:
    """Name `--unidiff-zero` where git would tie a hunk with no context to an end of the file."""
    if file.anchored or not file.tool.is_git:
        return ()
    strict = File(file.name, file.lines, converted=file.converted)
    needs_it = any(
        strict.place(text, section, hunk, Side.OLD)[:2] != placements[hunk.line][:2]
        for hunk in section.hunks
        if placements[hunk.line].outcome is Outcome.APPLIES
    )
    return ("--unidiff-zero",) if needs_it else ()
