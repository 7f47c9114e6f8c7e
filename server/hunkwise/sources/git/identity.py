"""Who the user is, by git's settings."""

from __future__ import annotations

from pathlib import Path

from hunkwise.sources.files import SourceError
from hunkwise.sources.git import program
from hunkwise.text import from_bytes


def identity(folder: Path | None) -> str:
    """Give `Name <address>`, or as much of it as is set. Unlike git, this guesses nothing."""
    places = filter(None, (folder, Path(Path.home().anchor)))
    try:
        found = (_identity_in(place) for place in places)
        return next(filter(None, found), "")
    except SourceError:
        return ""


def login_name() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return ""


def _identity_in(folder: Path) -> str:
    name, address = (
        from_bytes(program.run(folder, "config", "--get", key) or b"").strip()
        for key in ("user.name", "user.email")
    )
    return f"{name} {address and f'<{address}>'}".strip()
