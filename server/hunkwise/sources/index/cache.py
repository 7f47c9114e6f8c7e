"""The wheels and sdists that have been downloaded, kept as `wheels/<sha256>/<file name>`."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from hunkwise.sources import dirs, disk
from hunkwise.sources.artifact_spec import ArtifactSpec
from hunkwise.sources.files import CHUNK, SourceError, reason
from hunkwise.wording import clip, escape_unprintable

_STRONG_HASHES = frozenset({"sha224", "sha256", "sha384", "sha512"})
HASHES = _STRONG_HASHES | {"md5", "sha1"}
_COMPUTED = HASHES | {"blake2b", "blake2s", "sha3_224", "sha3_256", "sha3_384", "sha3_512"}


def cached_wheels(spec: ArtifactSpec) -> list[Path]:
    """List the downloads that fit, newest first, with no use of the network."""
    wheels = [path for folder in _folders() for path in spec.files_in(folder)]
    # Earlier versions kept their downloads in the root itself.
    return sorted(wheels, key=_last_served, reverse=True) + spec.files_in(dirs.wheel_cache())


def _folders() -> list[Path]:
    try:
        return [entry for entry in dirs.wheel_cache().iterdir() if len(entry.name) == 64]
    except OSError:
        return []


def _last_served(wheel: Path) -> int:
    try:
        return wheel.parent.stat().st_mtime_ns
    except OSError:
        return 0


def reuse(name: str, hashes: Mapping[str, str]) -> Path | None:
    """Find a download whose bytes have these hashes. MD5 and SHA-1 alone do not identify bytes."""
    if _STRONG_HASHES.isdisjoint(hashes):
        return None
    sha256 = hashes.get("sha256")
    if sha256 and not sha256.isalnum():
        return None
    for folder in [dirs.wheel_cache() / sha256] if sha256 else _folders():
        if _hash_file(folder / name, hashes) == {"sha256": folder.name, **hashes}:
            _mark_newest(folder / name)
            return folder / name
    return None


def store(name: str, chunks: Iterable[bytes], hashes: Mapping[str, str]) -> Path:
    """Add a wheel, if it has these hashes."""
    root = dirs.wheel_cache()
    temporary = root / f".{os.urandom(6).hex()}.tmp"
    try:
        root.mkdir(parents=True, exist_ok=True)
        with temporary.open("xb") as stream:
            stream.writelines(chunks)
            stream.flush()
            os.fsync(stream.fileno())
        actual = _hash_chunks(file_chunks(temporary), hashes)
        for algorithm, promised in hashes.items():
            if actual[algorithm] != promised:
                raise SourceError(
                    f"{name} has {algorithm} hash {actual[algorithm]}, but the index says "
                    f"{escape_unprintable(clip(promised, 128))}; the download was discarded"
                )
        target = root / actual["sha256"] / name
        # An intact copy stays, since it may be open.
        if _hash_file(target, ()) != {"sha256": actual["sha256"]}:
            target.parent.mkdir(exist_ok=True)
            temporary.replace(target)
    except OSError as error:
        raise SourceError(f"cannot write to {root}: {reason(error)}") from None
    finally:
        with suppress(OSError):
            temporary.unlink()
    _mark_newest(target)
    return target


def _mark_newest(wheel: Path) -> None:
    """Put a wheel first in `cached_wheels`, and tell whoever watches the cache's folder."""
    now = time.time_ns()
    with suppress(OSError):
        for folder in wheel.parents[:2]:
            os.utime(folder, ns=(now, now))


def file_chunks(path: Path) -> Iterator[bytes]:
    try:
        with disk.open_regular(path) as stream:
            while chunk := stream.read(CHUNK):
                yield chunk
    except (SourceError, OSError) as error:
        cause = reason(error) if isinstance(error, OSError) else error
        raise SourceError(f"cannot read {escape_unprintable(str(path))}: {cause}") from None


def measure(path: Path, algorithms: Iterable[str]) -> tuple[Mapping[str, str], int]:
    """Give a file's size, and its hashes by SHA-256 and these. It is read once until it changes."""
    stamp = disk.stamp(path)
    wanted = _COMPUTED.intersection(algorithms) | {"sha256"}
    return _hashes_of(path, stamp, wanted), stamp[1] if stamp else 0


@lru_cache(maxsize=1 << 14)
def _hashes_of(path: Path, _stamp: disk.Stamp | None, algorithms: frozenset[str]) -> dict[str, str]:
    return _hash_chunks(file_chunks(path), algorithms)


def _hash_file(path: Path, algorithms: Iterable[str]) -> Mapping[str, str] | None:
    try:
        return measure(path, algorithms)[0]
    except SourceError:
        return None


def _hash_chunks(chunks: Iterable[bytes], algorithms: Iterable[str]) -> dict[str, str]:
    """Hash with SHA-256 and these algorithms."""
    import hashlib

    hashers = {name: hashlib.new(name, usedforsecurity=False) for name in {"sha256", *algorithms}}
    for chunk in chunks:
        for hasher in hashers.values():
            hasher.update(chunk)
    return {name: hasher.hexdigest() for name, hasher in hashers.items()}
