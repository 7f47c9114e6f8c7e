"""`hunkwise approve`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from hunkwise.changes.locks.sign_off import named, sign_off
from hunkwise.changes.locks.wording import label, versions_of
from hunkwise.cli import inputs
from hunkwise.cli.terminal import complain, inert, progress
from hunkwise.sources.files import SourceError
from hunkwise.wording import count, escape_unprintable


def run(options: Namespace) -> int:
    analysis = inputs.read_diff(options.diff, options)
    packages = named(analysis, options.package or ())
    if unusable := inputs.repository_failure(analysis):
        raise SourceError(f"{options.diff}: {unusable}")
    if failed := next((package for package in packages if package.failure), None):
        raise SourceError(f"nothing was approved. {label(failed.change)}: {failed.failure}")
    file, reviewer, approved = sign_off(analysis, packages, options.reviewer, options.note)
    progress.clear()
    for warning in (fault.message for package in approved for fault in package.faults):
        complain(f"approved in spite of a warning: {warning}")
    for spot in analysis.locks.blind_spots if analysis.locks else ():
        complain(f"no approval covers what is unknown. {spot}")
    changes = [package.change for package in approved]
    versioned = {change.name for change in changes if versions_of(change)}
    labels = dict.fromkeys(label(c) for c in changes if versions_of(c) or c.name not in versioned)
    name = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
    lines = [
        f"Approved {count(len({c.name for c in changes}), 'package')} in {name}, as {reviewer}:",
        *(f"  {each}" for each in labels),
    ]
    print(*(inert(escape_unprintable(line)) for line in lines), sep="\n")
    return 0
