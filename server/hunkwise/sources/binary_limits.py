"""Refuses binary patches that say they are too large, before any is inflated."""

from __future__ import annotations

from hunkwise.settings import Limits
from hunkwise.sources.evidence import Evidence
from hunkwise.sources.files import TooLarge
from hunkwise.syntax.binary_patch import stated_sizes
from hunkwise.syntax.document import Document


def check_binary_patches(document: Document, evidence: Evidence, limits: Limits) -> None:
    """A literal is streamed, at any size, unless it is applied to a tree or a blob."""
    is_applied = evidence.tree or evidence.git
    plain, files, deltas = document.plain, 0, 0
    for section in (section for section in plain.sections if section.binary):
        for file, delta in stated_sizes(plain.text, section):
            files, deltas = files + file, deltas + delta
            if file > limits.document_size and (delta or is_applied):
                what = "The size in bytes of a file in a binary patch is"
                raise TooLarge(what, file, limits.document_size, "document-size")
    if files > limits.expanded_size:
        what = "The size in bytes of the files in binary patches is"
        raise TooLarge(what, files, limits.expanded_size, "expanded-size")
    if deltas > limits.delta_size:
        what = "The size in bytes of the deltas in binary patches is"
        raise TooLarge(what, deltas, limits.delta_size, "delta-size")
