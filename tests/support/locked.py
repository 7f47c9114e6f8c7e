"""Changed packages of a lock, built from files, and what `gather` makes of them."""

import hashlib

from hunkwise.changes.locks.artifacts import gather
from hunkwise.changes.locks.model import Movement, PackageChange
from hunkwise.settings import Settings
from hunkwise.sources.check_context import CheckContext
from hunkwise.sources.watch import Watch
from hunkwise.syntax.locks.model import LockedArtifact, LockedRelease
from hunkwise.text import Span
from support.builders import wheel
from support.sdists import sdist

PACKAGE, HASH, SIZE = Span.at(1), Span.at(2), Span.at(3)
WRONG = "ab" * 32
WINDOWS, MAC = "cp39-cp39-win_arm64", "cp39-cp39-macosx_10_9_ppc"
"""Tags of machines that the tests do not run on."""


def built(folder, version, tags="py3-none-any", name="demo", text=""):
    """A wheel, or for the tags "sdist" an sdist, whose code is like no other's."""
    files = {"demo.py": f"# {version} {tags}{text}\n"}
    if tags == "sdist":
        return sdist(folder, files, version, name)
    return wheel(folder, files, version, name, tags=tags)


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def entry(path, **changes):
    size = path.stat().st_size
    return LockedArtifact(path.name, {"sha256": sha256(path)}, size)._replace(**changes)


def swapped(path):
    return entry(path, hashes={"sha256": WRONG}, hash_span=HASH)


def bare(path):
    """A hash with no name, as in a requirements file."""
    return entry(path, name=None, size=None)


UNKNOWN = LockedArtifact(None, {"sha256": WRONG}, hash_span=HASH)


def release(version, *files, name="demo", source=None, whole=True):
    artifacts = tuple(each if isinstance(each, LockedArtifact) else entry(each) for each in files)
    return LockedRelease(name, version, source, artifacts, whole)


def change(old, new):
    """Each side is a release, a list of them or None."""
    old, new = (tuple(s if isinstance(s, list) else filter(None, [s])) for s in (old, new))
    movement = Movement.UPGRADED if old and new else Movement.ADDED if new else Movement.REMOVED
    return PackageChange((new or old)[0].name, movement, old, new, "uv.lock", PACKAGE, ())


def gathered(packages, *nearby, watch=None, **options):
    context = CheckContext(Settings(), watch or Watch(), **options)
    return gather(packages, context.locked_files(*nearby))


def one(old, new, *nearby, **options):
    [result] = gathered([change(old, new)], *nearby, **options)
    return result


def names(result):
    return [(pair.old and pair.old.name, pair.new.name) for pair in result.pairs]


def faults(result):
    return [(fault.kind.name, fault.span, fault.is_proven) for fault in result.faults]
