"""Judges the files in site-packages that no RECORD answers for."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.model import Verdict
from hunkwise.changes.verify.file_verdict import FileVerdict, ProblemKind
from hunkwise.sources.environment import Site, paths
from hunkwise.sources.files import Progress, SourceError, no_progress
from hunkwise.syntax import layout

_EASY_INSTALL_LINES = (
    "importsys;sys.__plen=len(sys.path)",
    "importsys;new=sys.path[sys.__plen:];delsys.path[sys.__plen:];"
    "p=getattr(sys,'__egginsert',0);sys.path[p:p]=new;sys.__egginsert=p+len(new)",
)
"""What old versions of setuptools put around the paths, without its spaces."""


def check_strays(
    site: Site, *, wheels_offered: bool, is_certain: bool = True, progress: Progress = no_progress
) -> Iterator[FileVerdict]:
    """Judge what is outside every distribution's folders. Data that nothing lists is passed over.

    Unless the folder `is_certain` to hold only what installers put there, nothing is an error.
    """
    in_site = (path for path in site.conda.files if not layout.escapes(path))
    present = dict.fromkeys(site.files.walk())
    gone = [path for path in in_site if path not in present and f"{path}/" not in present]
    for path in (*present, *(path for path in gone if not paths.is_cache(path))):
        if path in site.listed:
            continue
        if path in present and not site.folder_owners.keys().isdisjoint(paths.folders_of(path)):
            continue
        progress("Looking for files that no distribution owns", 0, 0)
        file = _check_stray(site, path)
        if file and file.verdict is Verdict.VERIFIED and wheels_offered:
            yield FileVerdict.unchecked(path, "only conda-meta vouches for it, and no wheel")
        elif file and file.verdict is Verdict.CONTRADICTED and not is_certain:
            reason = "no RECORD lists it, and its folder may be a project's, not an installer's"
            yield FileVerdict.unchecked(path, reason)
        elif file:
            yield file
    yield from _in_top_folder(site)
    for name, listed in site.egg_infos.items():
        if name not in site.conda.distributions:
            lacks = "hashes" if listed else "list of files"
            yield FileVerdict.unchecked(name, f"{name} has no {lacks}")
            in_packages = (
                path for path in listed if paths.package_folder(path) in site.folder_owners
            )
            yield from (
                FileVerdict.unchecked(path, f"{name} has no hashes") for path in in_packages
            )


def _in_top_folder(site: Site) -> Iterator[FileVerdict]:
    """On Windows, Python treats an environment's top folder as it does site-packages."""
    top = site.to_prefix or ""
    for name in site.files.names("", top) if site.has_windows_layout else ():
        package = f"{name}/__init__.py"
        module = package if "." not in name and site.files.may_have(top + package) else name
        if not paths.is_code(module) or (path := top + module) in site.listed:
            continue
        if path in site.conda.files:
            continue
        if paths.is_startup_hook(module):
            message = f"No distribution owns {path}, yet on Windows Python reads it at every start"
            yield FileVerdict.contradicted(path, ProblemKind.UNRECORDED, message)
        else:
            yield FileVerdict.unchecked(path, "no RECORD lists it, and Windows can import it")


def _check_stray(site: Site, path: str) -> FileVerdict | None:
    if paths.is_cache(path) or (path.endswith(".pyc") and path[:-1] in site.listed):
        return None if path.endswith(".DS_Store") else FileVerdict(path, Verdict.UNCHECKED)
    if file := check_against_conda(site, path) or check_unentered(site, path):
        return file
    top = path.partition("/")[0]
    is_noted = top in site.records or (
        top in site.egg_infos and top not in site.conda.distributions
    )
    if is_noted or not paths.is_code(path):
        return None
    if reason := _tool_that_wrote(site, path):
        return FileVerdict.unchecked(path, reason)
    lister = next((name for name, listed in site.egg_infos.items() if path in listed), None)
    if paths.is_startup_hook(path):
        who = f"Only {lister}, which has no hashes, lists" if lister else "No distribution owns"
        message = f"{who} {path}, yet Python reads it at every start"
        return FileVerdict.contradicted(path, ProblemKind.UNRECORDED, message, minor=bool(lister))
    if lister:
        return FileVerdict.unchecked(path, f"{lister} has no hashes")
    if (owner := site.unlisted_names.get(top.partition(".")[0])) in site.records:
        return FileVerdict(path, Verdict.UNCHECKED)  # Its own account says that it has no RECORD.
    if owner:
        return FileVerdict.unchecked(path, f"{owner} has no list of files")
    what = f"the linked folder {path}" if path.endswith("/") else path
    message = f"No distribution owns {what}, yet it can be imported"
    return FileVerdict.contradicted(path, ProblemKind.UNRECORDED, message)


def _tool_that_wrote(site: Site, path: str) -> str | None:
    """Explain a file that tools add with no RECORD. Its name alone does not excuse a `.pth`."""
    if path == "_virtualenv.py" or (
        path == "_virtualenv.pth" and site.text(path).strip() == "import _virtualenv"
    ):
        return "virtualenv and uv add it, and record no hash"
    if path == "easy-install.pth":
        try:
            lines = site.files.read(path).decode("utf-8-sig", "replace").splitlines()
        except SourceError:
            return None
        code = ("".join(line.split()) for line in lines if line.startswith(("import ", "import\t")))
        if all(line in _EASY_INSTALL_LINES for line in code):
            return "setuptools adds it with no hash, for code that lies elsewhere"
    return None


def check_unentered(site: Site, path: str) -> FileVerdict | None:
    """Judge a folder that could not be listed; None for a file or a link."""
    if path.endswith("/") and not site.is_link(path):
        return FileVerdict.unchecked(path, "the folder cannot be read")
    return None


def check_against_conda(site: Site, path: str) -> FileVerdict | None:
    """Judge a file by `conda-meta/`; None if that does not list it."""
    entries = site.conda.files.get(path.removesuffix("/"))
    if not entries:
        return None
    hashed = [entry for entry in entries if entry.hash]
    record = (hashed or entries)[0].record
    try:
        if site.files.size(path) is None and (hashed or not site.is_link(path)):
            message = f"{path} is listed in {record}, but is not there"
            return FileVerdict.contradicted(path, ProblemKind.MISSING, message)
        if not hashed:
            return FileVerdict.unchecked(path, f"{record} has no hash for it")
        actual = site.files.hash(path)
    except SourceError as error:
        return FileVerdict.unchecked(path, str(error))
    if any(entry.hash == actual for entry in hashed):
        return FileVerdict(path, Verdict.VERIFIED)
    message = (
        f"{path} was changed: it has {actual}, but {record} says that conda wrote {hashed[0].hash}"
    )
    return FileVerdict.contradicted(path, ProblemKind.CHANGED, message)
