"""Locks that uv, Poetry and pip-compile wrote, diffed by git, against a plain reading of them."""

import hashlib
import itertools
import random
import re
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from hunkwise.changes.locks.model import Movement
from hunkwise.changes.signals.model import Kind
from support.builders import wheel, write
from support.git import git
from support.index import forget_settings, serving
from support.locks import assert_lines_are_shared_out, read_diff
from support.needs import program

# Some are also the keys of a package's own table.
NAMES = ["alpha", "Beta.Lib", "delta_2", "gamma", "name", "omega", "source", "version", "wheels"]
VERSIONS = ["1.0", "1.9", "1.10", "2.0.post1"]
PLATFORMS = [f"cp311-abi3-{name}" for name in ("win32", "win_amd64", "win_arm64", "linux_i686")]
STATES = 6
CONTEXTS = (0, 1, 3, 9999)


def states(seed):
    """Each is the pins, and the names that the index has one more wheel for."""
    chance = random.Random(seed)
    pins = {name: [chance.choice(VERSIONS)] for name in NAMES}
    for _ in range(STATES):
        for name in chance.sample(NAMES, 4):
            pins[name] = sorted(chance.sample(VERSIONS, chance.choice([0, 1, 1, 1, 2])))
        yield dict(pins), chance.sample(NAMES, 2)


def publish(folder, pins, with_more):
    """Every release needs the same pinned packages that come after it, whatever its version."""
    for at, name in enumerate(NAMES):
        stem = canonicalize_name(name).replace("-", "_")
        needs = "".join(f"Requires-Dist: {other}\n" for other in NAMES[at + 1 :] * (at < 3))
        tags = ["py3-none-any", *PLATFORMS[: at % 5]] + ["cp312-abi3-win32"] * (name in with_more)
        links = ""
        for version, tag in itertools.product(VERSIONS, tags):
            path = folder / "files" / f"{stem}-{version}-{tag}.whl"
            if not path.exists():
                metadata = needs.replace("\n", '; extra == "all"\n') + "Provides-Extra: all\n"
                metadata += f"Requires-Dist: leaf{at % 2}\n" * (version != "1.0")
                wheel(path.parent, {f"{stem}.py": tag}, version, stem, metadata, tags=tag)
            links += link(path)
        for version in VERSIONS * (at % 2):
            sdist = f"{stem}-{version}.tar.gz"
            links += link(write(folder / "files", {sdist: sdist}) / sdist)
        write(folder, {f"simple/{canonicalize_name(name)}/index.html": links})
    for name in ("leaf0", "leaf1"):
        if not (page := folder / f"simple/{name}/index.html").exists():
            write(page.parent, {page.name: link(wheel(folder / "files", {}, name=name))})


def link(path):
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    return f'<a href="/files/{path.name}#sha256={digest}">{path.name}</a>\n'


def wanted(pins):
    markers = ["; python_version < '3.12'", "; python_version >= '3.12'"]
    return [
        f"{name}=={version}{marker * (len(versions) > 1)}"
        for name, versions in pins.items()
        for version, marker in zip(versions, markers, strict=False)
    ]


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def lock_with_uv(folder, index):
    uv = [sys.executable, "-m", "uv", "--no-cache", "-q"]
    options = ["--default-index", index, "--python", sys.executable]
    run(folder, *uv, "lock", *options)
    run(folder, *uv, "export", "--frozen", "-o", "pylock.toml")
    run(folder, *uv, "export", "--frozen", "-o", "requirements.txt")
    compile = ["pip", "compile", "requirements.in", "--universal", *options]
    run(folder, *uv, *compile, "--generate-hashes", "-o", "requirements-all.txt")
    run(folder, *uv, *compile, "-o", "constraints.txt")
    return ["uv.lock", "pylock.toml", "requirements.txt", "requirements-all.txt", "constraints.txt"]


def lock_with_poetry(folder, index):
    with (folder / "pyproject.toml").open("a") as file:
        file.write(f'[[tool.poetry.source]]\nname = "own"\nurl = "{index}"\n')
    run(folder, program("poetry", "pipx install poetry"), "lock", "--no-cache")
    return ["poetry.lock"]


def lock_with_pip_compile(folder, index):
    command = program("pip-compile", "pipx install pip-tools")
    run(folder, command, "--generate-hashes", "--strip-extras", "--index-url", index)
    return ["requirements.txt"]


def plain_reading(path, text):
    """The hashes of each version of each name."""
    found = {}
    if path.endswith(".txt"):
        for line in text.replace("\\\n", "").splitlines():
            if line[:1].isalnum():
                requirement = Requirement(line.partition("--hash")[0])
                [pin] = requirement.specifier
                versions = found.setdefault(canonicalize_name(requirement.name), {})
                versions[pin.version] = set(re.findall("sha256:(\\w+)", line))
        return found
    document = tomllib.loads(text)
    for package in document.get("package") or document["packages"]:
        files = package.get("files", []) + package.get("wheels", [])
        files += [package["sdist"]] if "sdist" in package else []
        hashes = {f["hash"][7:] if "hash" in f else f["hashes"]["sha256"] for f in files}
        found.setdefault(canonicalize_name(package["name"]), {})[package.get("version")] = hashes
    return found


def hashes_of(releases):
    return {r.version: {artifact.hashes["sha256"] for artifact in r.artifacts} for r in releases}


def plain_movement(old, new):
    """None where a name has several versions."""
    if not old or not new:
        return Movement.ADDED if new else Movement.REMOVED
    if len(old) > 1 or len(new) > 1:
        return None
    [before], [after] = map(Version, old), map(Version, new)
    if before == after:
        return Movement.CHANGED
    return Movement.UPGRADED if before < after else Movement.DOWNGRADED


def check_signals(lock, before, after):
    """The index only ever gains or loses a wheel, so no other signal is true."""
    assert not lock.faults
    for signal in lock.signals:
        assert (signal.kind, signal.replaces_hash) == (Kind.ARTIFACT_CHANGED, False), signal
        if name := signal.package:
            kept = before[name].keys() & after[name].keys()
            assert any(before[name][version] != after[name][version] for version in kept), signal


def check_whole(lock, before, after, changed):
    assert not lock.unknowns
    assert {p.name: (hashes_of(p.old), hashes_of(p.new)) for p in lock.packages} == changed
    for package in lock.packages:
        assert plain_movement(*changed[package.name]) in (None, package.movement)
        assert package.lines
    with_other_files = {
        name
        for name, (old, new) in changed.items()
        if any(new.get(v, old[v]) != old[v] for v in old)
    }
    assert {signal.package for signal in lock.signals} == with_other_files


def check_hunks(lock, before, after, changed):
    """Gives how many packages were told in full."""
    named = {package.name: package for package in lock.packages if package.name}
    assert lock.unknowns or named.keys() == changed.keys()
    told = 0
    for name, package in named.items():
        is_doubted = any(re.search(rf"of {name}\b", unknown) for unknown in lock.unknowns)
        assert is_doubted or name in changed, name
        old, new = before.get(name, {}), after.get(name, {})
        for releases, true in ((package.old, old), (package.new, new)):
            for release in (release for release in releases if release.version):
                [hashes] = hashes_of([release]).values()
                assert hashes <= true[release.version], name
                assert not release.has_all_artifacts or hashes == true[release.version], name
        if is_doubted:
            continue
        seen = [set(hashes_of(side)) for side in (package.old, package.new)]
        assert lock.unknowns or seen[0] - seen[1] == old.keys() - new.keys(), name
        assert lock.unknowns or seen[1] - seen[0] == new.keys() - old.keys(), name
        assert plain_movement(old, new) in (None, package.movement), name
        assert package.movement is not Movement.ADDED or not old, name
        assert package.movement is not Movement.REMOVED or not new, name
        told += 1
    return told


@pytest.mark.parametrize("locker", [lock_with_uv, lock_with_poetry, lock_with_pip_compile])
def test_the_packages_are_those_that_the_whole_files_give(locker, tmp_path, monkeypatch):
    forget_settings(monkeypatch, tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    monkeypatch.setenv("POETRY_VIRTUALENVS_CREATE", "false")
    monkeypatch.setenv("POETRY_KEYRING_ENABLED", "false")
    with serving(tmp_path / "index") as (address, _):
        for number, (pins, with_more) in enumerate(states(locker.__name__)):
            publish(tmp_path / "index", pins, with_more)
            project = '[project]\nname = "app"\nversion = "0.1"\nrequires-python = ">=3.11"\n'
            files = {
                "pyproject.toml": f"{project}dependencies = {wanted(pins)}\n",
                "requirements.in": "\n".join(wanted(pins)),
            }
            paths = locker(write(tmp_path / str(number), files), f"{address}simple")

    told = every = 0
    for path, pair in itertools.product(paths, itertools.permutations(range(STATES), 2)):
        files = [f"{number}/{path}" for number in pair]
        texts = tuple((tmp_path / file).read_text() for file in files)
        before, after = (plain_reading(path, text) for text in texts)
        sides = {name: (before.get(name, {}), after.get(name, {})) for name in before | after}
        changed = {name: (old, new) for name, (old, new) in sides.items() if old != new}
        for context in CONTEXTS:
            done = git(tmp_path, "diff", "--no-index", f"-U{context}", *files, check=False)
            diff = done.stdout.decode()
            whole, hunks = read_diff(diff, texts), read_diff(diff)
            try:
                for lock in (whole, hunks):
                    check_signals(lock, before, after)
                    assert_lines_are_shared_out(diff, lock)
                if path.endswith(".txt"):  # Nothing that a locker writes passes for unpinned.
                    assert read_diff(diff, texts, keeps_approvals=True)[1:] == whole[1:]
                    assert read_diff(diff, keeps_approvals=True)[1:] == hunks[1:]
                check_whole(whole, before, after, changed)
                number = check_hunks(hunks, before, after, changed)
            except Exception as error:
                error.add_note(f"git diff --no-index -U{context} {files} in {tmp_path}")
                raise
            told, every = (told + number, every + len(changed)) if context == 3 else (told, every)
    assert every > 100
    assert told > 0.8 * every
