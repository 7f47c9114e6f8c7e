"""Compare the licence that two versions of METADATA state, in whichever field."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from hunkwise.changes.signals import licence_names
from hunkwise.changes.signals.licence_names import Licence
from hunkwise.changes.signals.licence_texts import standard_name
from hunkwise.changes.signals.model import Fact, Fields, Kind
from hunkwise.wording import clip

_LONGEST_NAME = 200
_WIDTH = 60
_CONTEXT_WORDS = 3
_YEARS = re.compile(r"\b(?:19|20)\d\d\b(?:\s*[-–]\s*present)?")


class _Claim(NamedTuple):
    """What one field says of the licence."""

    field: str
    values: list[str]
    text: str
    """For a standard licence that is pasted in whole, its name."""
    licences: list[Licence]
    """For a pasted text, those that its title or the classifiers name."""

    @property
    def is_pasted(self) -> bool:
        return self.field == "license" and len(self.text) > _LONGEST_NAME


def facts(old_fields: Fields, new_fields: Fields, *, whole: bool) -> Iterator[Fact]:
    """Compare each side's most exact field, and then each field that both sides have."""
    old, new = _claims(old_fields), _claims(new_fields)
    before, after = (next(iter(claims.values()), None) for claims in (old, new))
    if before and after:
        pairs = [(old[field], new[field]) for field in old if field in new]
        if not _repeats_classifiers(before, after, old, new):
            pairs.insert(0, (before, after))
        if differing := next((pair for pair in pairs if not _agree(*pair)), None):
            yield _changed(*differing)
    elif (only := before or after) and (whole or only.field != "classifier"):
        absent = "not stated" if whole else "not in the lines shown"
        was, now = (clip(claim.text, _WIDTH) if claim else absent for claim in (before, after))
        statement = only.field, only.values[0]
        yield Fact(Kind.LICENSE_CHANGED, now, f"Licence: {was} → {now}", statement, not after)


def _claims(fields: Fields) -> dict[str, _Claim]:
    """List the fields that name a licence, the most exact first."""
    classifiers = sorted(value for value in fields["classifier"] if value.startswith("License"))
    names = [value.rpartition("::")[2].strip() for value in classifiers]
    classified = [one for name in names for one in licence_names.licences_in_classifier(name)]
    claims = []
    for field in ("license-expression", "license"):
        text = ", ".join(fields[field])
        claim = _Claim(field, fields[field], standard_name(text) or text, [])
        if claim.is_pasted:
            title = re.match(r"(.{1,40}?) Licen[sc]e\b", claim.text, re.IGNORECASE)
            licences = classified or (licence_names.licences_in(title[1]) if title else [])
        else:
            licences = [_exact(one, classified) for one in licence_names.licences_in(claim.text)]
        claims.append(claim._replace(licences=licences))
    claims.append(_Claim("classifier", classifiers, ", ".join(names), classified))
    return {claim.field: claim for claim in claims if claim.licences or claim.is_pasted}


def _exact(licence: Licence, classified: list[Licence]) -> Licence:
    """Take the version from a classifier, where the name leaves it open."""
    return licence if licence.version else next(filter(licence.agrees_with, classified), licence)


def _repeats_classifiers(
    before: _Claim, after: _Claim, old: dict[str, _Claim], new: dict[str, _Claim]
) -> bool:
    """Tell whether a field that only one side has names some of what both sides classify."""
    if "classifier" not in old.keys() & new.keys() or after.is_pasted:
        return False
    if before.field == "classifier":
        return _covers(before, after)
    return after.field == "classifier" and _covers(after, before)


def _covers(claim: _Claim, other: _Claim) -> bool:
    named = set(claim.licences)
    return all(any(map(one.agrees_with, named)) for one in set(other.licences) - named)


def _agree(before: _Claim, after: _Claim) -> bool:
    """A newly pasted text that is not a standard one agrees with no name: its terms may differ."""
    if after.is_pasted:
        return _words(before.text) == _words(after.text)
    return (
        _covers(before, after)
        and _covers(after, before)
        and (before.is_pasted or licence_names.combine_alike(before.text, after.text))
    )


def _words(text: str) -> list[str]:
    """Reduce a text to its words, without case or the years of its copyright lines."""
    return re.findall(r"\w+\+?", _YEARS.sub("", text.lower()))


def _changed(before: _Claim, after: _Claim) -> Fact:
    was, now = clip(before.text, _WIDTH), clip(after.text, _WIDTH)
    detail = f"Licence: {was} → {now}"
    if before.is_pasted and after.is_pasted:
        detail = "Licence text: {} → {}".format(*_differing_parts(before.text, after.text))
    elif max(len(before.text), len(after.text)) > _WIDTH and not after.is_pasted:
        detail = "Licence: {} → {}".format(*_differing_parts(before.text, after.text))
    value = next((value for value in after.values if value not in before.values), after.values[0])
    return Fact(Kind.LICENSE_CHANGED, now, detail, (after.field, value))


def _differing_parts(old_text: str, new_text: str) -> Iterator[str]:
    """Cut two texts down to the words from their first difference to their last."""
    old, new = (
        [(word, _words(word)) for word in text.split() if _words(word)]
        for text in (old_text, new_text)
    )
    same_start = _common_length(old, new)
    same_end = _common_length(old[same_start:][::-1], new[same_start:][::-1])
    start, left_off = max(0, same_start - _CONTEXT_WORDS), max(0, same_end - _CONTEXT_WORDS)
    for words in (old, new):
        part = " ".join(word for word, _ in words[start : len(words) - left_off])
        yield clip("…" * bool(start) + part + "…" * bool(left_off), 2 * _WIDTH)


def _common_length(old: list[tuple[str, list[str]]], new: list[tuple[str, list[str]]]) -> int:
    same = (before[1] == after[1] for before, after in zip(old, new, strict=False))
    return sum(takewhile(bool, same))
