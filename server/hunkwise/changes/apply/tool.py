"""The program that will apply a patch, whose rules decide whether it applies."""

from __future__ import annotations

from enum import StrEnum

from hunkwise.sources.evidence import Tree
from hunkwise.sources.series import Order
from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Commit, Dialect, Section, Style


class Tool(StrEnum):
    GIT_APPLY = "git apply"
    GIT_AM = "git am"
    PATCH = "patch -F0"
    NONE = ""
    """Neither reads a package diff or Perforce's. Their hunks are placed by git's rules."""

    @property
    def is_git(self) -> bool:
        return self in (Tool.GIT_APPLY, Tool.GIT_AM)


def tool_for(document: Document, tree: Tree | None) -> Tool:
    """Take patch for a quilt series and for the styles that git does not read, and else git."""
    if tree and tree.series and tree.series.order is Order.LISTED:
        return Tool.PATCH
    if all(map(_has_no_tool, document.sections)):
        return Tool.NONE
    hunks = (hunk for section in document.sections for hunk in section.hunks)
    if (first := next(hunks, None)) and first.style in (Style.CONTEXT, Style.NORMAL):
        return Tool.PATCH
    heading = document.changesets[0].heading
    is_mail = isinstance(heading, Commit) and not heading.history
    is_mail = is_mail and not document.text.content(document.changesets[0].start).startswith("#")
    return Tool.GIT_AM if is_mail else Tool.GIT_APPLY


def _has_no_tool(section: Section) -> bool:
    return section.dialect is Dialect.PACKAGE or (section.path or "").startswith("//")
