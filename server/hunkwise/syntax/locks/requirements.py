"""Reads a requirements file as pip does, and keeps the lines of each requirement."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from packaging.requirements import Requirement

from hunkwise.lazy import regex
from hunkwise.syntax.layout import normal_name
from hunkwise.syntax.locks import values
from hunkwise.syntax.locks.entries import Digest, Entry, File, Line, Option, Reading, Run, Unpinned

_COMMENT = regex(r"(?:^|(?<=\s))#.*")
_FIRST_OPTION = regex(r"(?:^|(?<= ))-")
_CODING = regex(r"#.*coding[:=]\s*(?!utf-?8\b)")
_PLACE = regex(r"[A-Za-z][A-Za-z0-9+]*://|file:|[./]|[^\s@;]*(?:/|\.(?:whl|zip|tar\.gz)(?!\S))")
_REPOSITORY = regex(r"(?:git|hg|svn|bzr)[+:]")
_INDEX_OPTIONS = (
    *("--index-url", "--extra-index-url", "--find-links"),
    *("--trusted-host", "--no-index", "--pypi-url"),
)
_INCLUDES = ("--requirement", "--constraint")
_PREFERENCES = ("--no-binary", "--only-binary", "--prefer-binary", "--pre", "--require-hashes")
"""They only choose among what the other lines allow."""
_FLAGS = ("--no-index", "--prefer-binary", "--pre", "--require-hashes")
_OPTIONS = (*_INDEX_OPTIONS, *_INCLUDES, *_PREFERENCES, "--hash", "--editable")
_SHORT = {
    "-i": "--index-url",
    "-f": "--find-links",
    "-e": "--editable",
    "-r": "--requirement",
    "-c": "--constraint",
}
_OWN_FOLDER = regex(r"(?:file:)?\./?(?:\[[^]]*\])?")
_LONGEST_REQUIREMENT = 20_000


def read_requirements(run: Run) -> Reading:
    reading = Reading()
    for lines, joined, is_ended in _logical_lines(run):
        content = _COMMENT.sub("", joined).strip()
        if content:
            is_first = not run.starts_file and lines[0].number == run.lines[0].number
            entry = Entry(lines, has_all_files=is_ended, rest=[] if is_ended else ["\\"])
            if _read_line(content, entry, reading, is_first):
                reading.entries.append(entry)
            else:
                reading.unread += lines
            if comment := _COMMENT.search(joined):
                entry.rest.append(comment[0].strip())
        elif not joined.strip():
            reading.fillers += lines
        elif lines[0].number < 2 and _CODING.match(joined):
            reading.unread += lines
        else:
            last = reading.entries[-1] if reading.entries else None
            if last and joined[0].isspace() and last.lines[-1].number == lines[0].number - 1:
                last.lines += lines  # `# via`
                last.rest.append(joined.strip())
            else:
                reading.entries.append(Entry(lines, rest=[joined.strip()]))
    return reading


def _logical_lines(run: Run) -> Iterator[tuple[list[Line], str, bool]]:
    """Join lines that end in a backslash. The last value is false if the hunk ends first."""
    lines: list[Line] = []
    parts: list[str] = []
    for line in run.lines:
        text = line.text.removeprefix("\ufeff") if line.number == 0 else line.text
        for part in text.splitlines() or [""]:  # pip also ends a line at a form feed, for one.
            lines.append(line if part == line.text else line._replace(text=part))
            is_comment = part.lstrip().startswith("#")
            if part.endswith("\\") and not is_comment:
                parts.append(part.strip("\\"))
            else:
                yield lines, "".join([*parts, " " if is_comment and parts else "", part]), True
                lines, parts = [], []
    if lines:
        yield lines, "".join(parts), run.ends_file


def _read_line(content: str, entry: Entry, reading: Reading, is_first: bool) -> bool:
    """Fill in the entry, and say whether the line was understood."""
    start = found.start() if (found := _FIRST_OPTION.search(content)) else len(content)
    requirement = content[:start].strip()
    options = _options(content[start:])
    if options is None:
        return False
    entry.rest += [f"{name} {value}" for name, value in options if name != "--hash"]
    requirement = requirement or dict(options).get("--editable", "")
    lines = {word.rpartition("=")[2]: line for line in entry.lines for word in line.text.split()}
    for value in (value for name, value in options if name == "--hash"):
        line = lines.get(value.rpartition("=")[2], entry.lines[0])
        entry.files.append(File(None, (values.digest_of(value),), lines=[line]))
    if requirement:
        return _read_requirement(requirement, entry, reading)
    if entry.files:
        entry.is_headless, entry.has_all_files = True, False
        return is_first  # Anywhere else, they follow no requirement and pip ignores them.
    is_understood = True
    for name, value in options:
        if name in _INDEX_OPTIONS:
            reading.options.append(Option(name, value, entry.lines[0]))
        elif name in _INCLUDES and "://" not in value:
            reading.unpinned.append(Unpinned(None, f"{name} {value}", entry))
        elif name not in _PREFERENCES:
            is_understood = False
    return is_understood


def _options(text: str) -> list[tuple[str, str]] | None:
    """Each option's full name, which pip lets one shorten, and its value."""
    is_quoted = any(char in text for char in "\"'\\")
    if is_quoted and len(text) > _LONGEST_REQUIREMENT:  # shlex takes quadratic time for a word.
        return None
    try:
        words = iter(shlex.split(text) if is_quoted else text.split())
    except ValueError:
        return None
    options = []
    for word in words:
        if word[:2] in _SHORT:
            options.append((_SHORT[word[:2]], word[2:] or next(words, "")))
            continue
        name, equals, value = word.partition("=")
        full = [name] if name in _OPTIONS else [o for o in _OPTIONS if o.startswith(name)]
        if len(full) == 1:
            name = full[0]
            value = value if equals or name in _FLAGS else next(words, "")
        options.append((name, value))
    return options


def _read_requirement(text: str, entry: Entry, reading: Reading) -> bool:
    line = entry.lines[0]
    if len(text) > _LONGEST_REQUIREMENT:
        return False
    if _PLACE.match(text):
        url = text.partition("; ")[0].strip()
        entry.rest.append(text)
        entry.name = normal_name(values.url_parameter(url, "egg").partition("[")[0]) or None
        _read_url(url, entry)
        is_local = "://" not in url or url.startswith("file:///")
        if not entry.name and not entry.files and is_local:
            entry.source = None  # A folder pins nothing.
            if not _OWN_FOLDER.fullmatch(url):
                reading.unpinned.append(Unpinned(None, text, entry))
        return True
    try:
        requirement = Requirement(text)
    except (ValueError, RecursionError):
        return False
    name = requirement.name = normal_name(requirement.name)
    entry.rest.append(str(requirement))
    pins = [
        specifier.version
        for specifier in requirement.specifier
        if specifier.operator in ("==", "===") and not specifier.version.endswith("*")
    ]
    if not (pins or requirement.url or entry.files):
        reading.mentions.append((name, line))
        reading.unpinned.append(Unpinned(name, str(requirement), entry))
        return True
    entry.name, entry.name_line, entry.source = name, line, values.DEFAULT_INDEX
    entry.may_be_forked = requirement.marker is not None
    if pins:
        entry.version, entry.version_line = min(pins), line
    if requirement.url:
        _read_url(requirement.url, entry)
    return True


def _read_url(url: str, entry: Entry) -> None:
    entry.source_lines = lines = entry.lines[:1]
    entry.name_line = lines[0]
    place, folder = values.public_url(url), values.url_parameter(url, "subdirectory")
    if _REPOSITORY.match(url):
        repository, at, commit = place.removeprefix("git+").rpartition("@")
        entry.source = values.repository_source(repository or commit, commit if at else "", folder)
        return
    is_remote = "://" in place and not place.startswith("file:")
    entry.source = values.direct_source(url, is_remote=is_remote, folder=folder)
    name = values.file_name(url)
    fragment = "#" + url.partition("#")[2]  # An installer checks no hash in the query.
    digests = tuple(
        Digest(algorithm, value)
        for algorithm in ("sha256", "sha384", "sha512", "sha224", "sha1", "md5")
        if (value := values.url_parameter(fragment, algorithm))
    )
    if digests or (name.endswith(".whl") and not entry.files):
        entry.files.append(File(name, digests, lines=lines))
    entry.files = [file._replace(name=name, url=url) for file in entry.files]
    if name.endswith(".whl") and (identity := values.identity_of(name)):
        entry.name, entry.version = entry.name or identity.name, identity.version
