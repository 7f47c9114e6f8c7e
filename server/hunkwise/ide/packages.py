"""The packages of a lock diff at a glance. The texts are plain, and not yet Markdown."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hunkwise.changes.locks import wording
from hunkwise.changes.locks.alike import Alike
from hunkwise.changes.locks.model import Movement, PackageChange
from hunkwise.changes.locks.package import Package
from hunkwise.changes.locks.packages import Locks
from hunkwise.changes.model import Verdict
from hunkwise.ide.headlines import Headline, headlines
from hunkwise.ide.overview import Listing, Overview
from hunkwise.wording import clip, count, escape_unprintable

_MOST_LOCKS_NAMED = 3


class Row(NamedTuple):
    """One line of the table of packages."""

    package: str
    change: str
    inside: str
    signals: str
    uploaded: str
    approved: str
    lock: str


def table(locks: Locks, listed: Sequence[Alike], *, brief: bool) -> list[list[str]]:
    """Give the headings and the rows, without the columns that no package has."""
    rows = [_row(locks, alike, brief) for alike in listed]
    columns = (
        [title.capitalize(), *cells]
        for title, *cells in zip(Row._fields, *rows, strict=True)
        if any(cells)
    )
    return list(map(list, zip(*columns, strict=True)))


def _row(locks: Locks, alike: Alike, brief: bool) -> Row:
    package = alike.package
    change, found = package.change, package.standing
    signals, uploaded = len(package_headlines(package)), package.artifacts.uploaded
    return Row(
        wording.name_of(change),
        movement(change),
        inside(package),
        f"{signals:,}" * bool(signals),
        uploaded.isoformat() if uploaded else "",
        "" if not found else "no" if found.lacks else "yes",
        lock_names(alike, brief=brief) if locks.has_several_files else "",
    )


def lock_names(alike: Alike, *, brief: bool) -> str:
    named = alike.locks[:_MOST_LOCKS_NAMED] if brief else alike.locks
    rest = len(alike.locks) - len(named)
    return escape_unprintable(", ".join(named)) + f" and {rest:,} more" * bool(rest)


def heading(alike: Alike, *, with_locks: bool, brief: bool = True) -> str:
    """Give `idna 3.6 → 3.7 in pylock.toml, uv.lock`."""
    where = f" in {lock_names(alike, brief=brief)}" if with_locks else ""
    return wording.label(alike.package.change) + where


def movement(change: PackageChange) -> str:
    """An arrow says that it is an upgrade."""
    word = "" if change.movement is Movement.UPGRADED else change.movement
    return f"{word} {wording.versions_of(change)}".strip()


def verdict(package: Package) -> Verdict:
    if package.is_contradicted:
        return Verdict.CONTRADICTED
    is_tied = package.is_read and not package.artifacts.untied
    return Verdict.VERIFIED if is_tied else Verdict.UNCHECKED


def inside(package: Package) -> str:
    """Measure what changes in it, or say that this is not known."""
    contents = [each for each in package.contents if not each.failure]
    files = sum(each.files for each in contents)
    added, removed = sum(each.added for each in contents), sum(each.removed for each in contents)
    size = f"{count(files, 'file')}, +{added:,} −{removed:,}" if contents else ""
    if package.is_contradicted:
        return ", ".join(filter(None, [Verdict.CONTRADICTED, size]))
    if package.lacks_reading:
        return f"{size}, in part" if size else "not read"
    return size


def detail(package: Package) -> str:
    """Say in one line what is inside, and what is left to do."""
    signals, found = len(package_headlines(package)), package.standing
    approval = found and ("not approved" if found.lacks else "approved")
    facts = [inside(package), count(signals, "signal") * bool(signals), approval or ""]
    return " · ".join(filter(None, facts))


def totals(listed: Sequence[Alike]) -> str:
    """Give `3 packages in uv.lock: 2 upgraded, 1 added; 2 read, 1 not read`."""
    packages = [alike.package for alike in listed]
    changes = [package.change for package in packages]
    names = list(dict.fromkeys(clip(lock) for alike in listed for lock in alike.locks))
    where = ", ".join(names) if len(names) <= _MOST_LOCKS_NAMED else count(len(names), "lock file")
    return f"{wording.totals(changes, escape_unprintable(where))}; {reading(packages)}"


def other_changes(locks: Locks) -> str:
    """Count the lines that the table does not stand for. Empty if there are none."""
    lines = sum(len(run) for lock in locks.diffs for run in lock.other_changes)
    return f"Also {count(lines, 'changed line')} of other kinds, such as markers" * bool(lines)


def reading(packages: Sequence[Package]) -> str:
    """Always give both how many were read and how many were not."""
    read, unread = sum(p.is_read for p in packages), sum(p.lacks_reading for p in packages)
    false = sum(package.is_contradicted for package in packages)
    return f"{read:,} read, {unread:,} not read" + f", {false:,} contradicted" * bool(false)


def artifacts_line(package: Package) -> str:
    """Name the new files that were compared, and count the rest."""
    artifacts = package.artifacts
    if not package.change.new:
        return ""
    compared = [one.pair.new for one in package.insides if not one.contents().failure]
    others = set(artifacts.read).difference(*artifacts.pairs)
    facts = [
        "read " + ", ".join(path.name for path in compared) if compared else "",
        f"{count(len(others), 'more wheel')} compared with it" * bool(others),
        f"not read: {package.why_not}" * bool(package.why_not),
    ]
    if compared and (unread := len(artifacts.unread)):
        facts.append(f"{count(unread, 'other file')} not read")
    return escape_unprintable("; ".join(filter(None, facts)))


def artifact_lines(package: Package) -> Iterator[str]:
    """Name every file, and say of each that was not read why."""
    yield from (escape_unprintable(f"read {path.name}") for path in package.artifacts.read)
    for name, _, reason in package.artifacts.unread:
        yield escape_unprintable(f"not read: {name} ({reason})")
    if package.why_not and not package.artifacts.unread:
        yield escape_unprintable(f"not read: {package.why_not}")


def package_headlines(package: Package, *, brief: bool = True) -> list[Headline]:
    """List its signals, the most urgent first."""
    if brief:
        return list(headlines(package.signals))
    return [Headline.of(signal) for signal in package.signals]


def without_packages(glance: Overview, locks: Locks) -> Overview:
    """Leave out the signals that are listed under their package."""
    listed = {signal for package in locks.packages for signal in package.lock_signals}
    return glance._replace(signals=[each for each in glance.signals if each.signal not in listed])


def listings(locks: Locks) -> Iterator[Listing]:
    for part in locks.parts:
        change = part.entries[0].changes.package
        assert change
        yield Listing(wording.label(change), "", part.groups)
