"""The ways in which a download fails that callers tell apart."""

from hunkwise.sources.files import SourceError


class NotOnIndex(SourceError):
    """Each source that counts has answered, and none has the wheel."""


class Unreachable(SourceError):
    """No connection could be made at all."""


class NoReceipt(SourceError):
    """A source cannot be asked, and what it said earlier does not settle the matter."""


class BadStatus(SourceError):
    """A server answered, but not with what was asked for."""

    def __init__(self, status: int, host: str) -> None:
        self.status = status
        if status in (401, 403):
            super().__init__(f"{host} refused access (HTTP {status}); check your credentials")
        else:
            super().__init__(f"{host} answered HTTP {status}")


class Stopped(Exception):
    """The user has cancelled, so a thread gives up its request."""
