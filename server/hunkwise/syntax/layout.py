"""What the names of wheels and sdists, and of the files inside them mean."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from hunkwise.lazy import regex

SIGNATURES = ("RECORD.jws", "RECORD.p7s")
NATIVE_SUFFIXES = (".so", ".pyd", ".dll", ".dylib", ".exe", ".wasm", ".node")
MODULE_SUFFIXES = (".py", ".pyc", ".pyw", ".so", ".pyd")
SDIST_SUFFIXES = (".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".zip")
"""The standard one first."""
PREFIX = "../../../"
"""The way from site-packages to the root of its environment."""
SCRIPTS = f"{PREFIX}bin/"

_VERSIONED_FOLDER = regex(r"([^/]+?)-([^/-]+)\.(dist-info|data)(?=/|$)")
_VERSION = regex(
    r"v?(?:\d+!)?\d+(?:\.\d+)*(?:[-_.]?(?:a|b|c|rc|alpha|beta|pre|preview)[-_.]?\d*)?"
    r"(?:-\d+|[-_.]?(?:post|rev|r)[-_.]?\d*)?(?:[-_.]?dev[-_.]?\d*)?(?:\+[a-z\d][\w.-]*)?",
    re.IGNORECASE | re.ASCII,
)
_DATA_MEMBER = regex(r"([^/]*)\.data/([^/]+)/(.+)", re.DOTALL)
_SITE_PACKAGES = regex(
    r"lib(?:64)?/(?:(?:python|pypy)[\d.]+t?/)?(?:site|dist)-packages/", re.IGNORECASE
)
_SCRIPTS_FOLDER = regex(r"(?:bin|Scripts)/")
_HEADERS_FOLDER = regex(r"include/site/python[\d.]+t?/([^/]+)/")
_VERSIONED_LIBRARY = regex(r"\.so(?:\.\d+){1,4}$")
_WEB_ASSET = regex(r"\.(?:[cm]?js|css|map|html)$")
_BUILD_MARK = regex(r"(?<![^-._])(?:[0-9a-f]{8,64}|\d+)(?![^-._])|-(?=[\w-]{0,7}[A-Z\d])[\w-]{8}$")
_BUILD_OUTPUT = regex(
    r"/(?:_next|_nuxt|node_modules|dist|out|build)/|\.(?:min|bundle|chunk)\.\w+$|\.(?:js|css)\.map$"
    r"|[/.-](?=[a-f]{0,63}\d)[0-9a-f]{8,64}\.\w+$"
)


class NamedRelease(NamedTuple):
    name: str
    version: str


class WheelName(NamedTuple):
    name: str
    version: str
    tags: str
    """The build tag, if there is one, and the three compatibility tags."""

    @classmethod
    def parse(cls, file_name: str) -> WheelName | None:
        parts = file_name.removesuffix(".whl").split("-", 2)
        valid = file_name.endswith(".whl") and len(parts) == 3 and parts[2].count("-") in (2, 3)
        return cls(*parts) if valid else None


class SdistName(NamedTuple):
    name: str
    version: str

    @classmethod
    def parse(cls, file_name: str, project: str | None = None) -> SdistName | None:
        """Read an sdist's file name. With a `project`, only one of that project is read."""
        suffix = sdist_suffix(file_name)
        return cls.of_folder(file_name[: -len(suffix)], project) if suffix else None

    @classmethod
    def of_folder(cls, stem: str, project: str | None = None) -> SdistName | None:
        """Read `name-version`. In older releases, either part may have dashes of its own."""
        dashes = (at for at, letter in enumerate(stem[:255]) if at and letter == "-")
        for name, version in ((stem[:at], stem[at + 1 :]) for at in dashes):
            if _VERSION.fullmatch(version) and (project is None or same_name(name, project)):
                return cls(name, version)
        return None

    @classmethod
    def of_metadata(cls, head: bytes) -> SdistName | None:
        """Read the start of PKG-INFO."""
        header = head.decode(errors="replace").replace("\r\n", "\n").partition("\n\n")[0]
        name, version = (re.search(rf"(?im)^{key}:[ \t]*(.*\S)", header) for key in cls._fields)
        return cls(name[1], version[1]) if name and version else None


def sdist_suffix(file_name: str) -> str:
    """Give the ending by which a file is an sdist, or nothing."""
    return next((suffix for suffix in SDIST_SUFFIXES if file_name.lower().endswith(suffix)), "")


def release_of(path: str) -> NamedRelease | None:
    """What the `.dist-info` or `.data` folder at the start of a path is named for."""
    match = _VERSIONED_FOLDER.match(path)
    return NamedRelease(match[1], match[2]) if match else None


def without_version(path: str) -> str:
    """A key that is the same for one file before and after the `.dist-info` rename."""
    match = _VERSIONED_FOLDER.match(path) if ".d" in path else None
    return f"\0.{match[3]}{path[match.end() :]}" if match else path


def is_dist_info_file(path: str | None, name: str) -> bool:
    """Whether the path is `X.dist-info/NAME`, at any depth."""
    return path is not None and path.replace("\\", "/").endswith(f".dist-info/{name}")


def is_own_file(path: str | None, *names: str) -> bool:
    """Whether the path is one of `X.dist-info/NAME` at the top of a wheel."""
    if not path or not path.endswith(names):
        return False
    folder, _, name = path.replace("\\", "/").partition("/")
    return folder.endswith(".dist-info") and name in names


def normal_path(path: str) -> str:
    """Resolve `./`, `//`, `x/../` and backslashes, which separate folders on Windows."""
    if "./" in path or "//" in path or "\\" in path or path.endswith(("/.", "/..")):
        return posixpath.normpath(path.replace("\\", "/"))
    return path


def installed_path(member: str) -> str:
    """Work out where pip and uv put a member of a wheel, as a path from site-packages.

    Members that land on one file, on any platform and Python, give equal results. What lands
    outside site-packages starts with `PREFIX`, and a command with `SCRIPTS`.
    """
    path = normal_path(member)
    if ".data/" not in path or not (match := _DATA_MEMBER.fullmatch(path)):
        return path
    release, scheme, rest = match.groups()
    if scheme in ("purelib", "platlib"):
        return rest
    if scheme == "scripts":
        return SCRIPTS + rest
    project = release.rpartition("-")[0] or release
    if scheme == "headers":
        return _header_path(project, rest)
    if scheme == "data":
        return _from_prefix(rest)
    return f"{project}.data/{scheme}/{rest}"  # Installers refuse any other folder.


def _from_prefix(path: str) -> str:
    """Turn a path from the root of an environment into one from its site-packages."""
    if folder := _SITE_PACKAGES.match(path):
        return path[folder.end() :]
    if folder := _SCRIPTS_FOLDER.match(path):
        return SCRIPTS + path[folder.end() :]
    if folder := _HEADERS_FOLDER.match(path):
        return _header_path(folder[1], path[folder.end() :])
    return PREFIX + path


def _header_path(project: str, path: str) -> str:
    return f"{PREFIX}include/site/python/{normal_name(project)}/{path}"


def is_native(path: str) -> bool:
    if path.lower().endswith(NATIVE_SUFFIXES):
        return True
    return ".so." in path and bool(_VERSIONED_LIBRARY.search(path[-40:]))


def is_generated(path: str) -> bool:
    """Tell a web bundler's output by its installed path. Commands and Python code never count."""
    path = installed_path(path)
    if not _WEB_ASSET.search(path[-6:]) or path.startswith(SCRIPTS):
        return False
    return bool(_BUILD_OUTPUT.search(f"/{path}"))


def script_name(path: str) -> str | None:
    """Give a web script's name without the hashes and numbers that each build changes."""
    name, _, suffix = path.rpartition("/")[2].rpartition(".")
    return _BUILD_MARK.sub("", name).strip("-._") if suffix in ("js", "mjs", "cjs") else None


def is_importable(path: str) -> bool:
    """Tell whether Python can import a member, or runs it at start-up, once it is installed."""
    *folders, file = installed_path(path).split("/")
    is_module = file.lower().endswith(MODULE_SUFFIXES) and file.partition(".")[0].isidentifier()
    return (is_module or file.endswith(".pth")) and all(map(str.isidentifier, folders))


def escapes(path: str) -> bool:
    """Whether unpacking this path could write outside the target folder."""
    path = path.replace("\\", "/")
    return path.startswith("/") or bool(re.match("[A-Za-z]:/", path)) or "/../" in f"/{path}/"


def normal_name(name: str) -> str:
    """As `canonicalize_name` gives it. Importing that would double the time of a small check."""
    return re.sub(r"[-_.]+", "-", name).lower()


def same_name(first: str, second: str) -> bool:
    return normal_name(first) == normal_name(second)


def same_version(first: str, second: str) -> bool:
    """Equal as versions. File names have written `_` for any punctuation in a version."""
    is_spelled_alike = re.sub(r"[-+!]", "_", first) == re.sub(r"[-+!]", "_", second)
    return is_spelled_alike or compare_versions(first, second) == 0


def compare_versions(first: str, second: str) -> int | None:
    """Give -1 if the first is older, 1 if it is newer, and None if either is not a version."""
    from packaging.version import Version

    try:
        one, other = (Version(version.replace("_", "-")) for version in (first, second))
    except ValueError:
        return None
    return (one > other) - (one < other)
