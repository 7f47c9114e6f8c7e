"""The hash field of a RECORD row: an algorithm, `=`, and unpadded URL-safe base64."""

from __future__ import annotations

import base64
import hashlib
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.wording import quoted

WEAK_ALGORITHMS = frozenset({"md5", "sha1", "sha224", "sha3_224"})

DIGEST_SIZES = {
    name: hashlib.new(name, usedforsecurity=False).digest_size
    for name in hashlib.algorithms_guaranteed
}
"""0 for SHAKE, whose digests have any length."""
USUAL_HASH = r"sha256=[A-Za-z0-9_-]{42}[AEIMQUYcgkosw048]"
_HEX = regex(r"[0-9a-fA-F]+")
_OUTSIDE_BASE64 = regex(r"[^A-Za-z0-9_+/-]")


class Hash(NamedTuple):
    algorithm: str
    encoded: str
    """The digest as RECORD should spell it."""

    @classmethod
    def from_digest(cls, algorithm: str, digest: bytes) -> Hash:
        return cls(algorithm, base64.urlsafe_b64encode(digest).rstrip(b"=").decode("ascii"))

    @property
    def digest(self) -> bytes:
        return base64.urlsafe_b64decode(self.encoded + "==")

    @property
    def pattern(self) -> Hash:
        """The same for all hashes that were made the same way."""
        return Hash(self.algorithm, "" if DIGEST_SIZES[self.algorithm] else "A" * len(self.encoded))

    def __str__(self) -> str:
        return f"{self.algorithm}={self.encoded}"


SHA256 = Hash("sha256", "")
"""A pattern for `Hasher`, where no row sets the algorithm."""


class Hasher:
    """Hashes bytes the way that another hash was made, so that the two can be compared."""

    def __init__(self, like: Hash) -> None:
        self._like = like
        self._state = hashlib.new(like.algorithm, usedforsecurity=False)
        self.update = self._state.update

    def result(self) -> Hash:
        length = () if self._state.digest_size else (len(self._like.digest),)
        return Hash.from_digest(self._like.algorithm, self._state.digest(*length))


def hash_of(data: bytes, like: Hash = SHA256) -> Hash:
    hasher = Hasher(like)
    hasher.update(data)
    return hasher.result()


def parse_hash(field: str) -> tuple[Hash | None, str | None]:
    """The value, if the field leaves no doubt about it, and what is wrong with the spelling."""
    if not field:
        return None, None
    algorithm, equals, encoded = field.partition("=")
    if not equals or not algorithm:
        return None, f"Hash {quoted(field)} does not start with an algorithm, such as sha256="
    if algorithm in DIGEST_SIZES:
        return _parse_digest(algorithm, encoded)
    if algorithm.lower() in DIGEST_SIZES:
        value, _ = _parse_digest(algorithm.lower(), encoded)
        return value, f"Algorithm {quoted(algorithm)} must be in lower case: {algorithm.lower()}"
    return None, f"Unknown hash algorithm {quoted(algorithm)}; use sha256, sha384 or sha512"


def _parse_digest(algorithm: str, encoded: str) -> tuple[Hash | None, str | None]:
    size = DIGEST_SIZES[algorithm]
    if size and len(encoded) == 2 * size and _HEX.fullmatch(encoded):
        value = Hash.from_digest(algorithm, bytes.fromhex(encoded))
        return value, f"Digest is in hex; RECORD needs URL-safe base64: {value.encoded}"
    bare = encoded.rstrip("=")
    if foreign := _OUTSIDE_BASE64.search(bare):
        return None, (
            f"Digest has {quoted(foreign[0])} at character {foreign.start() + 1}; "
            "URL-safe base64 has only A-Z, a-z, 0-9, - and _"
        )
    length = (4 * size + 2) // 3
    if size and len(bare) != length:
        return None, f"Digest has {len(bare)} characters, but a {algorithm} digest has {length}"
    if not bare or len(bare) % 4 == 1:
        return None, f"Digest has {len(bare)} characters, which no base64 text has"
    value = Hash(algorithm, bare.replace("+", "-").replace("/", "_"))
    if Hash.from_digest(algorithm, value.digest) != value:
        return None, (
            f"Digest ends in {quoted(bare[-1])}, whose trailing bits are not zero; "
            f"no {algorithm} digest ends that way"
        )
    faults = []
    if value.encoded != bare:
        faults.append('is in standard base64 ("+" and "/")')
    if bare != encoded:
        faults.append('has "=" padding')
    if not faults:
        return value, None
    wrong = " and ".join(faults)
    return value, f"Digest {wrong}; RECORD needs unpadded URL-safe base64: {value.encoded}"
