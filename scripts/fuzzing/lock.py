"""A lock file that becomes the input, read from its hunks or whole. The first byte says how."""

import difflib

from fuzzing import diff
from fuzzing.commands import run, write

_HASH = "ab" * 32
_WHEEL = "{0}-{1}-py3-none-any.whl"
_URL = f"https://files.example.invalid/{_WHEEL}"
_PACKAGES = {
    "uv.lock": (
        '[[package]]\nname = "{0}"\nversion = "{1}"\nsource = {{ registry = "https://i/simple" }}\n'
        'dependencies = [\n    {{ name = "c", marker = "os_name == \'nt\'" }},\n]\n'
        f'wheels = [\n    {{{{ url = "{_URL}", hash = "sha256:{_HASH}", size = 9 }}}},\n]\n\n'
    ),
    "poetry.lock": (
        '[[package]]\nname = "{0}"\nversion = "{1}"\noptional = false\n'
        f'files = [\n    {{{{file = "{_WHEEL}", hash = "sha256:{_HASH}"}}}},\n]\n\n'
        '[package.source]\ntype = "git"\nurl = "https://g/{0}.git"\nresolved_reference = "1f"\n\n'
    ),
    "pylock.toml": (
        '[[packages]]\nname = "{0}"\nversion = "{1}"\nindex = "https://i/simple"\n\n'
        f'[[packages.wheels]]\nurl = "{_URL}"\nsize = 9\n\n'
        f'[packages.wheels.hashes]\nsha256 = "{_HASH}"\n\n'
    ),
    "requirements.txt": (
        f"{{0}}[x]=={{1}} ; os_name == 'nt' \\\n    --hash=sha256:{_HASH}\n    # via c\n"
        f"-i https://i/simple\n-e git+https://g/r@1f#egg=r{{0}}\nw{{0}} @ {_URL}#sha256={_HASH}\n"
    ),
}
_NAMES = list(_PACKAGES)


def _lock(name: str, version: str) -> bytes:
    return (_PACKAGES[name].format("a", version) + _PACKAGES[name].format("b", "1.0")).encode()


def changed(name: str, new: bytes, context: int = 3) -> bytes:
    """Write the diff from the usual lock of that name."""
    sides = _lock(name, "1.0"), new
    before, after = ([line + b"\n" for line in side.split(b"\n")[:-1]] for side in sides)
    a, b = f"a/{name}".encode(), f"b/{name}".encode()
    return b"".join(difflib.diff_bytes(difflib.unified_diff, before, after, a, b, n=context))


BUMP = changed("uv.lock", _lock("uv.lock", "1.1"))
SEEDS = [bytes([way]) + _lock(_NAMES[way % 4], "1.1") for way in range(16)]


def exercise(data: bytes) -> None:
    way = sum(data[:1])
    name, is_whole, context = _NAMES[way % 4], way & 4, 3 if way & 8 else 0
    text = changed(name, data[1:], context)
    write(f"tree/{name}", _lock(name, "1.0"))
    tree = ["--root", "tree"] if is_whole else []
    approvals = write("approvals.toml", b"version = 1\n")
    run("check", write("a.diff", text), *tree, "--approvals", approvals)
    run("summary", "a.diff", *tree, "--format", ("text", "json", "markdown")[way % 3])
    diff.exercise(text)
