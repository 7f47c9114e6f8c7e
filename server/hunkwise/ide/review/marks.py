"""The digests by which a viewed file is known again, and the projects that it was viewed in."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence

from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import FileChange, Verdict
from hunkwise.changes.verify.model import Basis
from hunkwise.ide.review.headings import headed_lines
from hunkwise.sources.review_store import Mark
from hunkwise.syntax.layout import normal_name
from hunkwise.syntax.model import Section
from hunkwise.text import Text, to_bytes


class Viewed:
    """Stored marks. Two packages may change a file alike, so a mark can name its projects."""

    def __init__(self, stored: Sequence[Mark]) -> None:
        self._projects: dict[Mark, set[str]] = {m: set() for m in stored if " " not in m.digest}
        for mark in stored:
            digest, _, project = mark.digest.partition(" ")
            if project and (plain := Mark(mark.path, digest)) in self._projects:
                self._projects[plain].add(project)
        self._paths = {mark.path for mark in self._projects}

    def has(self, changes: Changes, change: FileChange) -> bool:
        if (change.path or "") not in self._paths:
            return False
        own = project_of(changes)
        found = (self._projects[m] for m in marks_for(changes, change) if m in self._projects)
        return any(not (own and projects) or own in projects for projects in found)

    def of_paths(self, paths: Iterable[str]) -> set[Mark]:
        wanted = set(paths)
        return {mark for mark in self._projects if mark.path in wanted}

    def withdrawn(self, marks: Iterable[tuple[Mark, str]]) -> set[Mark]:
        """List what to remove, so that each mark stops counting for its project and no other."""
        leaving: dict[Mark, set[str]] = {}
        for mark, project in marks:
            projects = {project} if project else self._projects.get(mark, ())
            leaving.setdefault(mark, set()).update(projects)
        unused = {mark for mark, gone in leaving.items() if gone >= self._projects.get(mark, gone)}
        return unused | {in_project(mark, each) for mark, gone in leaving.items() for each in gone}


def project_of(changes: Changes) -> str:
    """Name the project whose releases are compared. Empty for any other change."""
    return normal_name(changes.upgrade.project) if changes.upgrade else ""


def release_of(changes: Changes) -> str:
    """Name a changeset's project and its two versions. Empty if it is no upgrade."""
    return " ".join([project_of(changes), *changes.upgrade.versions]) if changes.upgrade else ""


def in_project(mark: Mark, project: str) -> Mark:
    """Give the entry that is stored beside a mark, to say in which project it was made."""
    return mark._replace(digest=f"{mark.digest} {project}") if project else mark


def marks_for(changes: Changes, change: FileChange) -> Iterator[Mark]:
    """Any one of these makes a file viewed. The cheapest comes first."""
    for content in _contents(changes, change):
        yield Mark(change.path or "", hashlib.sha256(to_bytes(content)).hexdigest())


def _contents(changes: Changes, change: FileChange) -> Iterator[str]:
    """A file is known by its text in the diff, and by its evidence unless that is in doubt."""
    text, section, git = changes.text, change.section, changes.git
    if section:
        yield "\n".join(line.removesuffix("\r") for line in text.lines[section.start : section.end])
        if section.hunks and section.sound and not any(hunk.strays for hunk in section.hunks):
            yield "".join(_what_changes(text, section))
    if git and git.commit:
        if not section or git.verification(section)[:2] == (Verdict.VERIFIED, Basis.COMMIT):
            yield f"commit {git.commit.commit.id}"
    elif not section or (
        changes.account and changes.account.verification(section).verdict is Verdict.VERIFIED
    ):
        # A diff may show a new file as a move, and the wheels know it as new.
        for known in filter(None, (change, section and changes.real_change(change.path))):
            yield f"{known.old_hash} {known.new_hash} {known.old_size} {known.new_size}"


def _what_changes(text: Text, section: Section) -> Iterator[str]:
    """Give what a clean rebase keeps: the changed lines, their headings and their neighbours."""
    modes = section.old_mode, section.new_mode
    yield f"{section.status} {section.old_path} {modes if modes[0] != modes[1] else ''}\n"
    for hunk in section.hunks:
        lines = list(headed_lines(text, hunk))
        for at, (line, heading) in enumerate(lines):
            if heading and not line.is_context:
                yield f"@{heading}\n"
            if not all(each.is_context for each, _ in lines[max(0, at - 1) : at + 2]):
                yield f"{text.mark(line.line) if not line.is_context else ' '}{line.text}"
