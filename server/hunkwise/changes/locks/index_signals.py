"""What an index says of a release beyond its files: yanks, dates and provenance."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date

from hunkwise.changes.locks.model import PackageChange
from hunkwise.changes.locks.ties import Ties
from hunkwise.changes.signals.model import Kind, Signal
from hunkwise.sources.index.answers import Offer
from hunkwise.wording import clip, count, escape_unprintable

_REASON_WIDTH = 200


def uploaded(new: Ties) -> date | None:
    dates = (offer.uploaded for offer in new.answer.offers.values())
    return min(filter(None, dates), default=None)


def signals(package: PackageChange, old: Ties | None, new: Ties) -> Iterator[Signal]:
    def signal(kind: Kind, detail: str) -> Signal:
        version = new.release.version
        return Signal(kind, version, package.lock, detail, package.span, package=package.name)

    offers = _locked_offers(new)
    if reasons := [offer.yanked for offer in offers if offer.yanked is not None]:
        what = f"{new.release} is yanked"
        if len(reasons) < len(offers):
            verb = "are" if reasons[1:] else "is"
            what = f"{len(reasons)} of {count(len(offers), 'file')} of {new.release} {verb} yanked"
        why = clip(" ".join(next(filter(None, reasons), "").split()), _REASON_WIDTH)
        why = f": {escape_unprintable(why)}" if why else ", with no reason given"
        yield signal(Kind.YANKED, what + why)
    lacking = sum(not offer.has_provenance for offer in offers)
    if old and lacking and new.answer.is_whole:
        # Where the version stays, the old files are listed among the new ones.
        before = [offer.has_provenance for offer in _locked_offers(old)]
        had = f"{old.release} has provenance on the index"
        if lacking == len(offers) and any(before):
            yield signal(Kind.PROVENANCE_LOST, f"{had}, and {new.release} has none")
        elif before and all(before):
            some = f"{lacking} of {count(len(offers), 'file')} of {new.release}"
            yield signal(Kind.PROVENANCE_LOST, f"{had}, and there is none for {some}")


def _locked_offers(ties: Ties) -> list[Offer]:
    """List the index's files that the lock lists too, or all where that is not known."""
    offers = ties.answer.offers
    locked = [offer for name, offer in offers.items() if name in ties.entries]
    return locked if locked and ties.locked.has_all_artifacts else list(offers.values())
