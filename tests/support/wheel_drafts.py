"""A small true wheel, and the stages at which a change can be made to it."""

from dataclasses import replace

from support.builders import as_bytes, row
from support.raw_zip import Entry, zipped

INFO, DATA = "demo-1.0.dist-info", "demo-1.0.data"
WHEEL, METADATA, RECORD = (f"{INFO}/{name}" for name in ("WHEEL", "METADATA", "RECORD"))
ENTRY_POINTS = f"{INFO}/entry_points.txt"
MODULE = "demo/a.py"


class Draft:
    """Changes are made to `files`, then to RECORD's text, the zip's entries, and its bytes."""

    def __init__(self, *changes, target=MODULE):
        self.file_name = "demo-1.0-py3-none-any.whl"
        self.target = target
        self.files = {
            "demo/__init__.py": b"",
            MODULE: b"n = 6\n" * 20,
            METADATA: b"Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n",
            WHEEL: b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        self.end = {}
        self.record_changes, self.entry_changes, self.byte_changes = [], [], []
        for change in changes:
            change(self)

    def write(self, folder):
        """`SCRATCH` in a member's name stands for the folder."""
        files = {name.replace("SCRATCH", str(folder)): data for name, data in self.files.items()}
        info = next((name for name in files if name.endswith("/WHEEL")), WHEEL)
        own = info.removesuffix("WHEEL") + "RECORD"
        rows = [row(name, data) for name, data in files.items() if not name.endswith("/")]
        record = "\n".join([*rows, f"{own},,", ""]).encode("utf-8", "surrogateescape")
        for change in self.record_changes:
            record = change(record)
        entries = [
            Entry(name, data, mode=0o40755 if name.endswith("/") else 0o100644)
            for name, data in (files | {own: record}).items()
        ]
        for change in self.entry_changes:
            entries = change(entries)
        data = zipped(entries, **self.end)
        for change in self.byte_changes:
            data = change(data)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / self.file_name).write_bytes(data)
        return folder / self.file_name


def both(*changes):
    return lambda draft: [change(draft) for change in changes]


def named(file_name):
    return lambda draft: setattr(draft, "file_name", file_name)


def adding(name, content="other = 1\n"):
    return lambda draft: draft.files.update({name: as_bytes(content)})


def without(name):
    return lambda draft: draft.files.pop(name, None)


def renaming(old, new):
    def change(draft):
        draft.files = {name.replace(old, new): data for name, data in draft.files.items()}

    return change


def editing(name, old, new):
    def change(draft):
        if name in draft.files:
            draft.files[name] = draft.files[name].replace(as_bytes(old), as_bytes(new))

    return change


def appending(name, text):
    return lambda draft: draft.files.update({name: draft.files.get(name, b"") + as_bytes(text)})


def in_record(change):
    return lambda draft: draft.record_changes.append(change)


def in_entries(change):
    return lambda draft: draft.entry_changes.append(change)


def in_bytes(change):
    return lambda draft: draft.byte_changes.append(change)


def in_end(**fields):
    return lambda draft: draft.end.update(fields)


def unrecorded(name, content=b"other = 1\n", **fields):
    return in_entries(lambda entries: [Entry(name, content, **fields), *entries])


def on_entry(name=None, /, **fields):
    """Set fields of the named entry, or else of the draft's target."""

    def change(draft):
        draft.entry_changes.append(
            lambda entries: [
                replace(entry, **fields) if entry.name == (name or draft.target) else entry
                for entry in entries
            ]
        )

    return change


def on_all(**fields):
    return in_entries(lambda entries: [replace(entry, **fields) for entry in entries])


def on_files(**fields):
    return in_entries(
        lambda entries: [e if e.name.endswith("/") else replace(e, **fields) for e in entries]
    )
