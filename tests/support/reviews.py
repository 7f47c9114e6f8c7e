"""Marks and notes, as a client sets and reads them."""

from datetime import date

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


def exported(server, uri, form, **arguments):
    """The texts of an export by their names, with today's date spelled out as TODAY."""
    days = [date.today()]
    files = server.command("exportReview", uri=uri, format=form, **arguments)["files"]
    for day in [*days, date.today()]:
        files = [file | {"text": file["text"].replace(str(day), "TODAY")} for file in files]
    return {file["name"]: file["text"] for file in files}
