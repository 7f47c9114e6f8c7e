"""Writers of the four lock formats, and diffs of two locks."""

import difflib
import hashlib
from typing import NamedTuple

from hunkwise.changes.locks.reading import read_lock
from hunkwise.settings import Limits
from hunkwise.syntax.document import Document
from hunkwise.text import Text

INDEX = "https://pypi.org/simple"
HOST = "https://files.pythonhosted.org/packages"


class File(NamedTuple):
    name: str
    sha256: str
    size: int
    host: str = HOST

    @property
    def url(self):
        return f"{self.host}/{self.name}"


class Release(NamedTuple):
    name: str
    version: str
    files: tuple[File, ...]
    index: str = INDEX


def made_up(name, version, tags=("py3-none-any",), sdist=True):
    """A release whose files do not exist."""
    stem = f"{name.replace('-', '_')}-{version}"
    names = [f"{stem}.tar.gz"] * sdist + [f"{stem}-{tag}.whl" for tag in tags]
    files = (File(n, hashlib.sha256(n.encode()).hexdigest(), 1000 + len(n)) for n in names)
    return Release(name, version, tuple(files))


def release(*paths):
    """The release that has these wheels and sdists."""
    name, version = paths[0].name.removesuffix(".tar.gz").split("-")[:2]
    files = (
        File(path.name, hashlib.sha256(path.read_bytes()).hexdigest(), path.stat().st_size)
        for path in paths
    )
    return Release(name.replace("_", "-").lower(), version, tuple(files))


def _files(release, spell):
    wheels = [f"    {spell(file)},\n" for file in release.files if file.name.endswith(".whl")]
    sdists = [
        f"sdist = {spell(file)}\n" for file in release.files if not file.name.endswith(".whl")
    ]
    return "".join(sdists + (["wheels = [\n", *wheels, "]\n"] if wheels else []))


def uv_lock(releases):
    def spell(file):
        return f'{{ url = "{file.url}", hash = "sha256:{file.sha256}", size = {file.size} }}'

    return 'version = 1\nrevision = 1\nrequires-python = ">=3.11"\n' + "".join(
        f'\n[[package]]\nname = "{r.name}"\nversion = "{r.version}"\n'
        f'source = {{ registry = "{r.index}" }}\n{_files(r, spell)}'
        for r in releases
    )


def pylock(releases):
    def spell(file):
        hashes = f'{{ sha256 = "{file.sha256}" }}'
        return f'{{ url = "{file.url}", size = {file.size}, hashes = {hashes} }}'

    return 'lock-version = "1.0"\ncreated-by = "uv"\n' + "".join(
        f'\n[[packages]]\nname = "{r.name}"\nversion = "{r.version}"\n'
        f'index = "{r.index}"\n{_files(r, spell)}'
        for r in releases
    )


def poetry_lock(releases):
    text = ""
    for r in releases:
        text += f'[[package]]\nname = "{r.name}"\nversion = "{r.version}"\ndescription = ""\n'
        text += 'optional = false\npython-versions = "*"\ngroups = ["main"]\nfiles = [\n'
        text += "".join(
            f'    {{file = "{f.name}", hash = "sha256:{f.sha256}"}},\n' for f in r.files
        )
        text += "]\n\n"
        if r.index != INDEX:
            text += f'[package.source]\ntype = "legacy"\nurl = "{r.index}"\nreference = "own"\n\n'
    return text + '[metadata]\nlock-version = "2.1"\npython-versions = ">=3.11"\n'


def requirements(releases):
    return "".join(
        " \\\n".join(
            [f"{r.name}=={r.version}", *(f"    --hash=sha256:{f.sha256}" for f in r.files)]
        )
        + "\n    # via project\n"
        for r in releases
    )


WRITERS = {
    "uv.lock": uv_lock,
    "poetry.lock": poetry_lock,
    "pylock.toml": pylock,
    "requirements.txt": requirements,
}


def pip_pylock(releases):
    text = 'lock-version = "1.0"\ncreated-by = "pip"\n'
    for release in releases:
        text += f'\n[[packages]]\nname = "{release.name}"\nversion = "{release.version}"\n'
        for file in release.files[1:]:
            text += f'\n[[packages.wheels]]\nname = "{file.name}"\nurl = "{file.url}"\n'
            text += f'\n[packages.wheels.hashes]\nsha256 = "{file.sha256}"\n'
    return text


def old_poetry_lock(releases):
    text, lists = "", {}
    for release in releases:
        text += f'[[package]]\nname = "{release.name}"\nversion = "{release.version}"\n'
        text += 'description = ""\ncategory = "main"\noptional = false\n\n'
        rows = (f'    {{file = "{f.name}", hash = "sha256:{f.sha256}"}},\n' for f in release.files)
        lists[release.name] = lists.get(release.name, "") + "".join(rows)
    text += '[metadata]\nlock-version = "1.1"\n\n[metadata.files]\n'
    return text + "".join(f"{name} = [\n{rows}]\n" for name, rows in lists.items())


LAYOUTS = [*WRITERS.items(), ("pylock.toml", pip_pylock), ("poetry.lock", old_poetry_lock)]


REPOSITORIES = {
    "uv.lock": '[[package]]\nname = "tool"\nversion = "1"\nsource = {{ git = "{}?rev=main#{}" }}\n',
    "poetry.lock": '[[package]]\nname = "tool"\nversion = "1"\nfiles = []\n\n[package.source]\n'
    'type = "git"\nurl = "{}"\nreference = "main"\nresolved_reference = "{}"\n',
    "pylock.toml": '[[packages]]\nname = "tool"\n[packages.vcs]\nurl = "{}"\ncommit-id = "{}"\n',
    "requirements.txt": "tool @ git+{}@{}\n",
    "requirements-dev.txt": "-e git+{}@{}#egg=tool\n",
}


def lock_diff(path, old, new, context=3):
    """A diff of two texts. An empty one is a file that does not exist."""
    names = f"a/{path}" if old else "/dev/null", f"b/{path}" if new else "/dev/null"
    lines = ([f"{line}\n" for line in text.split("\n")[:-1]] for text in (old, new))
    return "".join(difflib.unified_diff(*lines, *names, n=context))


def read_diff(diff, whole=None, **options):
    """What `read_lock` makes of a diff of one file."""
    document = Document(Text.of(diff))
    [section] = document.sections
    return read_lock(document.text, section, whole, Limits(), **options)


def assert_lines_are_shared_out(diff, lock):
    """Each changed line is of one package, or is reformatted, or is another change."""
    runs = [run for package in lock.packages for run in package.lines]
    given = [line for run in (*runs, *lock.reformatted, *lock.other_changes) for line in run]
    marks = Text.of(diff).marks
    changed = {at for at in range(lock.section.header_end, lock.section.end) if marks[at] in "+-"}
    assert len(given) == len(set(given))
    assert changed <= set(given)
