"""Recognise the unaltered text of a common licence, which build tools paste into METADATA."""

from __future__ import annotations

import hashlib
import re

_OPENING = re.compile(
    r"permission is hereby granted|redistribution and use in|terms and conditions for use"
)
_PREAMBLE = re.compile(
    r"(?:(?:the|mit|bsd|clause|apache|licen[sc]e|version|january|https?|www|org|licenses) )*+"
    r"(?:copyright .{1,120})?"
)
_VARIABLE = re.compile(
    r"(?<=neither the name of ).{1,80}?(?= nor )|(?<=software is provided by ).{1,60}?(?= as is)"
    r"|(?<=in no event shall ).{1,60}?(?= be liable)"
    r"| end of terms and conditions(?: appendix .{1,1100} limitations under the license)?$"
)
"""Where the holder's name goes, and Apache's optional appendix."""
_BY_DIGEST = {
    "bd82bf3fb433402f670b550b358f2b76": "MIT",
    "b52789497820612eade60c1f13a80b31": "BSD-2-Clause",
    "35d8231f8c897039876844abd0e8c8a3": "BSD-3-Clause",
    "926dbc932c4c2c1326fda3993071abf9": "Apache-2.0",
}
"""The start of the SHA-256 of each licence's words, from its opening and without those parts."""


def standard_name(text: str) -> str | None:
    """Get the SPDX name of a text that differs from the standard one only in holder and layout."""
    words = " ".join(re.findall(r"[^\W\d_]+", text.lower()))
    opening = _OPENING.search(words)
    if not opening or not _PREAMBLE.fullmatch(words[: opening.start()]):
        return None
    terms = _VARIABLE.sub("", words[opening.start() :])
    return _BY_DIGEST.get(hashlib.sha256(terms.encode()).hexdigest()[:32])
