"""Marks and notes, as a client sets and reads them."""

from support.client import position


def line_in(text, start):
    return next(at for at, line in enumerate(text.split("\n")) if line.startswith(start))


def viewed(server, uri):
    files = server.command("changedFiles", uri=uri)["files"]
    return [file["path"] for file in files if file["viewed"]]


def note(server, uri, line, text, last=None):
    end = last and position(last)
    server.command("setNote", uri=uri, position=position(line), end=end, text=text)


def notes(server, uri):
    return [(note["text"], note["line"]) for note in server.command("notes", uri=uri)]
