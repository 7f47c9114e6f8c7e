"""What a hover says of a git diff's blobs, and of how far the repository vouches for them."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import FileChange, Verdict
from hunkwise.changes.verify.model import Basis
from hunkwise.ide.hover_wording import verdict_line
from hunkwise.syntax.blob_ids import SHORT_ID, SUBMODULE, index_line
from hunkwise.syntax.model import Section, Side
from hunkwise.wording import code


def with_blob_sizes(changes: Changes, change: FileChange) -> FileChange:
    section = change.section
    if not changes.git or not section or SUBMODULE in (section.old_mode, section.new_mode):
        return change
    sides = changes.git.sides(change)
    old, new = (
        len(blob.data) if blob and section.side_path(side) else None
        for side, blob in zip(Side, sides, strict=True)
    )
    return change._replace(old_size=old, new_size=new) if any(sides) else change


def blob_ids(analysis: Analysis, section: Section) -> Iterator[str]:
    if ids := index_line(analysis.text, section):
        stated = (code(ids.side(side)[:SHORT_ID]) for side in Side if section.side_path(side))
        kind = "Commit" if SUBMODULE in (section.old_mode, section.new_mode) else "Blob"
        yield f"{kind}: {' → '.join(stated)}"


def git_verdict(analysis: Analysis, changes: Changes, section: Section) -> str:
    """Say what the repository makes of a section. Empty for one that git did not write."""
    git = changes.git
    if not git or not (git.commit or index_line(analysis.text, section)):
        return ""
    found = git.verification(section)
    if found.verdict is Verdict.UNCHECKED:
        return verdict_line("Blob ids", found.verdict, found.reason)
    if found.basis is Basis.COMMIT and git.commit:
        return verdict_line("File", found.verdict, f"commit {git.commit.commit.id[:SHORT_ID]}")
    if found.verdict is Verdict.CONTRADICTED:
        return verdict_line("Blob ids", found.verdict, "the hunks, which are not as git wrote them")
    return verdict_line("File", found.verdict, "its blob ids, which can be forged with the lines")
