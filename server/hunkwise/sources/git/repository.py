"""The blobs and commits of a git repository.

git itself reads them, since it alone follows every layout that git can make: packs, alternates,
worktrees, SHA-256, and shallow and partial clones. It also needs no compiled module in the `.vsix`.
"""

from __future__ import annotations

import os
import re
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple

from hunkwise.lazy import lazy
from hunkwise.settings import Limits
from hunkwise.sources import disk
from hunkwise.sources.git.program import Conversation, Refused, output_of
from hunkwise.sources.watch import Watch
from hunkwise.syntax.blob_ids import object_id
from hunkwise.text import from_bytes, to_bytes

_RAW_CHANGE = rb":(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0"


class Blob(NamedTuple):
    id: str
    data: bytes


class CommitObject(NamedTuple):
    id: str
    tree: str
    parents: list[str]
    """As the commit states them, also where a shallow clone lacks them."""


class TreeEntry(NamedTuple):
    mode: str
    id: str


TreeChanges = dict[str, tuple[TreeEntry | None, TreeEntry | None]]
"""For each path that differs between two trees, what each has there."""


class Layout(NamedTuple):
    objects: Path
    algorithm: str
    work_tree: Path | None


class Repository:
    """Any method may raise `SourceError`. Each miss is watched, since a fetch may fill it."""

    def __init__(self, location: Path, limits: Limits) -> None:
        self.location = location
        self.limits = limits
        self.watch = Watch()
        self._objects = Conversation(location, "cat-file", "--batch")
        options = ("--stdin", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none")
        self._differences = Conversation(location, "diff-tree", *options, "--no-ext-diff")
        self._commits: dict[str, CommitObject | None] = {}
        self._changes: dict[tuple[str, str], TreeChanges] = {}

    @lazy
    def layout(self) -> Layout:
        asked = ("--show-object-format", "--git-path", "objects", "--is-inside-work-tree")
        output = output_of(self.location, "rev-parse", *asked, "--show-cdup")
        algorithm, objects, inside, up, *_ = [*os.fsdecode(output).split("\n"), ""]
        here = self.location.resolve()
        return Layout(
            here / objects, algorithm, (here / up).resolve() if inside == "true" else None
        )

    def blob(self, identifier: str) -> Blob | None:
        """Read a blob by its id, or by a start of it that no other blob's id has."""
        found = self._read(identifier, "blob")
        return Blob(*found) if found else None

    def commit(self, identifier: str) -> CommitObject | None:
        if identifier not in self._commits:
            full, data = self._read(identifier, "commit") or ("", b"")
            header = from_bytes(data.partition(b"\n\n")[0])
            tree, parents = header[5:].partition("\n")[0], re.findall(r"\nparent (\w+)", header)
            self._commits[identifier] = CommitObject(full, tree, parents) if full else None
        return self._commits[identifier]

    def changes(self, parent: CommitObject | None, commit: CommitObject) -> TreeChanges:
        """Compare two commits. The first commit of all has no parent."""
        key = parent.tree if parent else object_id("tree", b"", self.layout.algorithm), commit.tree
        if key not in self._changes:
            question, end = (
                " ".join(key).encode() + b"\n",
                b"end %b\n" % os.urandom(8).hex().encode(),
            )
            answer = self._differences.ask(question + end, lambda out: _read_through(out, end))
            if not answer.startswith(question):
                raise Refused(f"the repository lacks the trees of commit {commit.id[:12]}")
            self._changes[key] = {
                from_bytes(path): (_entry(old_mode, old_id), _entry(new_mode, new_id))
                for old_mode, new_mode, old_id, new_id, path in re.findall(_RAW_CHANGE, answer)
            }
        return self._changes[key]

    def entry(self, commit: CommitObject, path: str) -> TreeEntry | None:
        """Look up one file of a commit."""
        found = TreeEntry("40000", commit.tree)
        for name in to_bytes(path).split(b"/"):
            tree = self._read(found.id, "tree") if found.mode == "40000" else None
            pattern = rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(commit.id) // 2)
            entries = re.findall(pattern, tree[1]) if tree else ()
            if not (named := next((entry for entry in entries if entry[1] == name), None)):
                return None
            found = TreeEntry(named[0].decode(), named[2].hex())
        return None if found.mode == "40000" else found

    def _read(self, identifier: str, kind: str) -> tuple[str, bytes] | None:
        """Read an object. A branch that is named like an id is never taken for it."""
        if not re.fullmatch("[0-9a-f]{4,64}", identifier):
            return None
        is_full = len(identifier) == {"sha1": 40}.get(self.layout.algorithm, 64)
        question = identifier if is_full else f"{identifier}^{{{kind}}}"
        try:
            found = self._objects.ask(f"{question}\n".encode(), self._read_object)
        except Refused:  # Some versions stop at an object that a partial clone was promised.
            found = None
        if found and found[0] == kind and found[1].startswith(identifier):
            return found[1:]
        for folder in ("pack", identifier[:2]):
            self.watch.add(self.layout.objects / folder)
        return None

    def _read_object(self, stream: BufferedReader) -> tuple[str, str, bytes] | None:
        header = stream.readline().decode().split()
        if not header:
            raise EOFError
        if len(header) != 3:
            return None
        size = int(header[2])
        disk.check_size(size, self.limits)
        data = stream.read(size)
        if len(data) < size or not stream.read(1):
            raise EOFError
        return header[1], header[0], data


def _entry(mode: bytes, identifier: bytes) -> TreeEntry | None:
    return TreeEntry(mode.decode(), identifier.decode()) if int(mode) else None


def _read_through(stream: BufferedReader, end: bytes) -> bytes:
    """Read up to a line that git echoes, since it names no trees."""
    answer = bytearray()
    while not answer.endswith(end):
        if not (piece := stream.read1()):
            raise EOFError
        answer += piece
    return bytes(answer)
