"""Turns the options into settings and wheels. `diff` needs no more, so no analysis is imported."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from hunkwise.cli.terminal import progress
from hunkwise.sources import config
from hunkwise.sources.check_context import CheckContext
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.watch import Watch


def check_context(options: Namespace, folder: Path | None = None) -> CheckContext:
    """Options win over the project's settings, which are looked for from `folder`, then here."""
    here, given = Path.cwd(), vars(options)
    watch = Watch()
    starts = () if options.isolated else filter(None, (folder, here))
    settings = config.project_settings(*starts, watch=watch)
    values = {name: given.get(name) for name in ("root", "wheels", "select")}
    values["ignore"] = [
        *(settings.ignore - set(values["select"] or ())),
        *(given.get("ignore") or ()),
    ]
    values["limits"] = dict(options.limit or ())
    settings = settings._replace(ignore=frozenset()).updated(values, here)
    packages = given.get("package") or ()
    return CheckContext(
        settings,
        watch,
        here,
        fetch=progress if options.fetch else None,
        wheels_option=settings.wheels if options.wheels else None,
        repo_option=Path(given["repo"]).absolute() if given.get("repo") else None,
        approvals_option=given["approvals"].absolute() if given.get("approvals") else None,
        packages_option=tuple([packages] if isinstance(packages, str) else packages),
        all_wheels=bool(given.get("all_wheels")),
    )


def wheel_pair(options: Namespace) -> FilePair:
    """Naming a version is asking for it to be downloaded."""
    finder = check_context(options)._replace(fetch=progress).finder()
    if options.new is None:
        return FilePair.of_new(finder.open(finder.named(options.old)))
    return finder.pair(options.old, options.new)
