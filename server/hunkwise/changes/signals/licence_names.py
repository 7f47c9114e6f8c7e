"""Tell which licences a classifier, a short free text or an SPDX expression names."""

from __future__ import annotations

import re
from typing import NamedTuple

_SPELLINGS = {
    r"\+|or[ -](?:any )?(?:later|newer|greater|higher)": "later",
    r"affero general public|affero gpl": "agpl",
    r"(?:library or lesser|lesser|library) general public|lesser gpl": "lgpl",
    r"general public": "gpl",
    r"free documentation|\bfdl\b": "gfdl",
    r"mozilla(?: public)?": "mpl",
    r"eclipse public": "epl",
    r"european union public": "eupl",
    r"python software foundation|\bpsfl\b|^python(?=-2\.0$)": "psf",
    r"historical permission notice and disclaimer": "hpnd",
    r"common development and distribution": "cddl",
    r"academic free": "afl",
    r"zope public": "zpl",
    r"\bboost\b": "bsl",
    r"business source": "busl",
    r"\basl\b": "apache",
    r"\biscl\b": "isc",
    r"\bexpat\b": "mit",
    r"zlib/libpng": "zlib",
    r"other/proprietary": "proprietary",
    r"university of illinois/ncsa open source": "ncsa",
    r"\bmit-0\b|mit no attribution": "mitzero",
    r"\b0bsd\b|zero-clause bsd": "bsdzero",
    r"\bcc0\b|public domain dedication": "cczero",
    r"\b(?:new|modified|revised) bsd|\bthree(?=.clause)": "bsd 3",
    r"\bsimplified bsd|\btwo(?=.clause)": "bsd 2",
    r"(?<=[a-z])v(?=\d)": "",
}
_FILLER = re.compile(
    r"licen[sc](?:e[ds]?|eref)|the|version|v|software|gnu|clause|only|universal|osi|approved"
    r"|dual|either|under|see|file|txt|md|unknown"
)
_OPERATORS = ("and", "or")


class Licence(NamedTuple):
    words: frozenset[str]
    version: frozenset[str]
    """Empty where the name leaves it open, as `BSD License` does."""
    or_later: bool

    def agrees_with(self, other: Licence) -> bool:
        return self == other or (self.words == other.words and not (self.version and other.version))


def licences_in(text: str) -> list[Licence]:
    parts: list[list[str]] = [[]]
    for token in _tokens(text):
        if token in (*_OPERATORS, ",", "/"):
            parts.append([])
        elif token not in "()":
            parts[-1].append(token)
    licences: list[Licence] = []
    for part in filter(None, parts):
        version = frozenset(re.sub(r"(\.0)+$", "", token) for token in part if token[0].isdigit())
        words = frozenset(token for token in part if not token[0].isdigit()) - {"later"}
        or_later = "later" in part
        if licences and (not words or (words == licences[-1].words and not licences[-1].version)):
            last = licences.pop()  # As in "Apache License, Version 2.0".
            words, version, or_later = last.words, last.version | version, last.or_later or or_later
        licences.append(Licence(words, version, or_later))
    return licences


def licences_in_classifier(name: str) -> list[Licence]:
    """Read the last part of a classifier, by its abbreviation where it ends in one."""
    abbreviation = re.search(r"\(([^()]+)\)$", name)
    return licences_in(abbreviation[1] if abbreviation else name)


def combine_alike(first: str, second: str) -> bool:
    """Tell whether two texts join their licences in the same way, as far as both say."""
    tokens = _tokens(first), _tokens(second)
    before, after = ({token for token in side if token in _OPERATORS} for side in tokens)
    if len(before) == len(after) == len(_OPERATORS):
        return tokens[0] == tokens[1]
    return before == after or not (before and after)


def _tokens(text: str) -> list[str]:
    text = text.lower()
    for spelling, name in _SPELLINGS.items():
        text = re.sub(spelling, f" {name} ", text)
    tokens = re.findall(r"[^\W\d_]+|\d+(?:\.\d+)*|[(),/]", text)
    return [token for token in tokens if not _FILLER.fullmatch(token)]
