"""Applies a package diff or a git diff to a wheel's files, exactly or not at all.

It shares no code with the product, and knows nothing of the new wheel. Files are a dict from path
to `File`. Prose before the first file and after the last is skipped, as patch skips it.
"""

import base64
import codecs
import re
import zipfile
import zlib
from typing import NamedTuple

HUNK = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
VERSIONED = re.compile(r"^demo-1\.0(\.dist-info|\.data)/")


class Refused(Exception):
    pass


class File(NamedTuple):
    data: bytes
    executable: bool | None
    """None where a package diff does not say."""


def files_of(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {
            info.filename: File(archive.read(info), bool(info.external_attr >> 16 & 0o100))
            for info in archive.infolist()
        }


def gives(diff, old, new):
    """Whether the diff turns the old files into exactly the new ones."""
    try:
        result = _Applier(diff, old).run()
    except (Refused, KeyError, IndexError, ValueError, zlib.error):
        return False
    # A package diff writes a file that becomes empty like one that is deleted.
    kept = {p: f for p, f in result.items() if f.data is not None or p in new}
    return kept.keys() == new.keys() and all(
        (file.data or b"") == new[path].data and file.executable in (None, new[path].executable)
        for path, file in kept.items()
    )


def need(condition):
    if not condition:
        raise Refused


def unquote(name):
    if name.startswith(b'"'):
        closed = re.match(rb'"((?:[^"\\]|\\.)*)"', name)  # git ignores what follows.
        need(closed)
        name = codecs.escape_decode(closed[1])[0]
    return name.decode()


class _Applier:
    def __init__(self, diff, old):
        self.lines = diff.removesuffix(b"\n").split(b"\n")
        self.at = 0
        self.old = old
        self.used, self.made = set(), {}
        self.is_git = b"diff --git " in diff
        self.shows_cr, self.shows_marker = b"\r\n" in diff, b"\n\\" in diff

    def peek(self, ahead=0):
        return self.lines[self.at + ahead] if self.at + ahead < len(self.lines) else b""

    def take(self):
        self.at += 1
        return self.lines[self.at - 1]

    def run(self):
        while self.at < len(self.lines):
            if self.peek().startswith(b"diff --git "):
                self.git_section()
            elif not self.is_git and self.starts_package_section():
                self.package_section()
            else:
                need(not re.match(rb"\+|@@|-[^- ]", self.take()))
        files = {path: file for path, file in self.old.items() if path not in self.used}
        if not self.is_git:
            files = {VERSIONED.sub(r"demo-1.1\1/", path): file for path, file in files.items()}
        need(not files.keys() & self.made.keys())
        return files | self.made

    def change(self, old, new, make, executable=None, copy=False):
        before = self.old[old] if old else File(b"", None)
        if old and not copy:
            need(old not in self.used)
            self.used.add(old)
        data = make(before.data)
        if new:
            need(new not in self.made)
            self.made[new] = File(data, before.executable if executable is None else executable)
        else:
            need(not data)

    def starts_package_section(self):
        following = next(filter(None, map(self.peek, range(1, 5))), b"")
        is_renamed = "→".encode() in self.peek() and not re.search(rb"\.whl|\.tar\.gz", self.peek())
        return self.peek() and (is_renamed or re.match(rb"@@ |(Empty f|Binary f|F)ile ", following))

    def package_section(self):
        name = self.take().decode().rstrip()
        if braces := re.fullmatch(r"([^\"]*)\{(.*) → (.*)\}(.*)", name):
            old, new = (braces[1] + braces[side] + braces[4] for side in (2, 3))
        else:
            names = re.fullmatch(r'(".*") → (".*")|(".*")', name)
            halves = filter(None, names.groups()) if names else name.split(" → ")
            old, new = ([unquote(half.encode()) for half in halves] * 2)[:2]
        while self.at < len(self.lines) and not self.peek():
            self.take()
        executable = None
        if self.peek().startswith(b"File mode changed"):
            executable = int(self.take()[-7:-1], 8) & 0o100 > 0
        note = self.take() if re.match(rb"(Empty f|Binary f|F)ile ", self.peek()) else b""
        need(not note.startswith(b"Binary"))
        ranges = HUNK.match(self.peek()) if not note else None
        if b"added" in note or (ranges and ranges[1] == ranges[2] == b"0"):
            old = old if ranges and old in self.old and not self.old[old].data else None
        is_emptied = ranges and ranges[3] == ranges[4] == b"0"
        hunks = self.hunks if ranges else lambda data: data
        self.change(old, None if b"removed" in note else new, hunks, executable, b"copied" in note)
        if is_emptied and not self.made[new].data:
            self.made[new] = self.made[new]._replace(data=None)

    def git_section(self):
        opener, fields = self.take()[11:].removesuffix(b"\r"), {}
        pattern = rb"(index|(?:old|new|new file|deleted file) mode|(?:rename|copy) (?:from|to)|"
        while field := re.fullmatch(pattern + rb"similarity index|---|\+\+\+) (.*)", self.peek()):
            need(field[1] not in fields)
            fields[field[1]] = field[2].partition(b"\t")[0].removesuffix(b"\r")
            self.take()
        how = next((how for how in (b"rename", b"copy") if how + b" from" in fields), None)
        if how:
            old, new = unquote(fields[how + b" from"]), unquote(fields[how + b" to"])
        else:
            old = new = unquote(opener[len(opener) // 2 + 1 :]).partition("/")[2]
        old = None if b"new file mode" in fields else old
        new = None if b"deleted file mode" in fields else new
        for key, path in ((b"---", old), (b"+++", new)):
            if key in fields:
                name = unquote(fields[key])
                need(name.partition("/")[2] == path if path else name == "/dev/null")
        mode = fields.get(b"new mode") or fields.get(b"new file mode")
        need(not mode or mode.startswith(b"100"))
        make = self.hunks if b"+++" in fields else self.binary
        self.change(old, new, make, mode and int(mode, 8) & 0o100 > 0, how == b"copy")

    def binary(self, data):
        need(not self.peek().startswith(b"Binary"))
        if self.peek() != b"GIT binary patch":
            return data
        blocks = []
        self.take()
        while self.peek().startswith(b"literal "):
            size, packed = int(self.take()[8:]), b""
            while line := self.peek():
                packed += base64.b85decode(line[1:])[: (line[0] & 31) + 26 * line[:1].islower()]
                self.take()
            self.at += 1
            blocks.append(zlib.decompress(packed))
            need(len(blocks[-1]) == size)
        return blocks[0]

    def hunks(self, data):
        old, hunks = re.findall(rb"[^\n]*\n|[^\n]+", data), []
        while HUNK.match(self.peek()):
            hunks.append(self.hunk())
            while not self.peek() and HUNK.match(self.peek(1)):
                self.take()
        need(hunks and not re.match(rb"[-+\\]", self.peek()))
        # A package diff that shows no CR, or no marker, leaves a file's habit as it is.
        is_crlf = 0 < data.count(b"\r\n") == data.count(b"\n")
        ends = b"\r\n" if is_crlf and not (self.is_git or self.shows_cr) else b"\n"
        is_cut = data[-1:] not in b"\n" and not (self.is_git or self.shows_marker)
        old[-1:] = [line + ends * is_cut for line in old[-1:]]
        new, at = [], 0
        for old_at, new_at, removed, added in sorted(hunks):
            removed, added = ([x.replace(b"\n", ends) for x in side] for side in (removed, added))
            need(at <= old_at <= len(old) and old[old_at : old_at + len(removed)] == removed)
            new += old[at:old_at]
            need(len(new) == new_at)
            new, at = new + added, old_at + len(removed)
        result = b"".join(new + old[at:])
        return result.removesuffix(ends) if is_cut else result

    def hunk(self):
        header = self.take()
        old_start, old, new_start, new = map(int, HUNK.match(header).groups(b"1"))
        removed, added, last = [], [], ()
        while len(removed) < old or len(added) < new or self.peek().startswith(b"\\"):
            line = self.take()
            line = line.removesuffix(b"\r") if header.endswith(b"\r") else line
            if line.startswith(b"\\"):
                need(last)
                for side in last:
                    side[-1] = side[-1].removesuffix(b"\n")
                last = ()
                continue
            last = {b"-": [removed], b"+": [added], b" ": [removed, added]}[line[:1] or b" "]
            for side in last:
                side.append(line[1:] + b"\n")
        need((len(removed), len(added)) == (old, new))
        return old_start - bool(old), new_start - bool(new), removed, added
