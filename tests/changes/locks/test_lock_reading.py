"""What a diff of a lock says, from its hunks and from the whole files."""

import re

import pytest

from hunkwise.changes.locks.model import FaultKind
from hunkwise.changes.signals.model import Kind
from support.locks import (
    HOST,
    INDEX,
    LAYOUTS,
    REPOSITORIES,
    WRITERS,
    assert_lines_are_shared_out,
    lock_diff,
    made_up,
    pip_pylock,
    poetry_lock,
    pylock,
    read_diff,
    requirements,
    uv_lock,
)

TAGS = [f"cp31{minor}-abi3-win32" for minor in range(9)]
ALPHA, BETA, GAMMA = made_up("alpha", "1.0"), made_up("beta", "1.0", TAGS), made_up("gamma", "1.0")
RELEASES = [ALPHA, BETA, GAMMA]
WHEEL = BETA.files[5]
OTHER_HASH = "0123456789abcdef" * 4
TOML = ["uv.lock", "poetry.lock", "pylock.toml"]


def read(path, old, new, context=None):
    """With no `context`, from the whole files."""
    diff = lock_diff(path, old, new, 3 if context is None else context)
    lock = read_diff(diff, (old, new) if context is None else None)
    if lock:
        assert_lines_are_shared_out(diff, lock)
    return lock


def edit(path, before, after, context=None):
    old = WRITERS[path](RELEASES)
    assert before in old
    return read(path, old, old.replace(before, after), context)


def moves(lock):
    return [
        (p.name, p.movement, *(" ".join(r.version or "?" for r in side) for side in (p.old, p.new)))
        for p in lock.packages
    ]


def details(lock):
    return [signal.detail for signal in lock.signals]


def shown(diff, span):
    return diff.split("\n")[span.line][span.column : span.end_column]


@pytest.mark.parametrize("context", [None, 3, 99])
@pytest.mark.parametrize(("path", "write"), LAYOUTS)
def test_a_bump_gives_one_entry_a_package(path, write, context):
    old = [ALPHA, BETA, made_up("delta", "1.10"), GAMMA, made_up("omega", "2")]
    new = [made_up("alpha", "1.1"), BETA, made_up("Chi_X", "3"), made_up("delta", "1.9"), GAMMA]
    lock = read(path, write(old), write(new), context)
    assert sorted(moves(lock)) == [
        ("alpha", "upgraded", "1.0", "1.1"),
        ("chi-x", "added", "", "3"),
        ("delta", "downgraded", "1.10", "1.9"),
        ("omega", "removed", "2", ""),
    ]
    assert not (lock.faults or lock.signals or lock.unknowns or lock.other_changes)
    assert not lock.reformatted
    [release] = next(package.new for package in lock.packages if package.name == "alpha")
    assert release.artifacts[-1].hashes == {"sha256": new[0].files[-1].sha256}


@pytest.mark.parametrize(("path", "write"), LAYOUTS)
def test_whole_files_give_every_version_of_a_name(path, write):
    lock = read(path, *(write([ALPHA, made_up("alpha", version)]) for version in "23"))
    assert moves(lock) == [("alpha", "upgraded", "1.0 2", "1.0 3")]
    assert len({len(release.artifacts) for release in lock.packages[0].new}) == 1
    assert not (lock.faults or lock.signals)


@pytest.mark.parametrize(("path", "write"), LAYOUTS)
def test_an_added_or_removed_lock_is_whole(path, write):
    added, removed = read(path, "", write(RELEASES), 3), read(path, write(RELEASES), "", 3)
    assert moves(added) == [(release.name, "added", "", "1.0") for release in RELEASES]
    assert moves(removed) == [(release.name, "removed", "1.0", "") for release in RELEASES]
    assert added.from_whole_files
    assert not (added.signals or added.unknowns or removed.signals)


@pytest.mark.parametrize("path", WRITERS)
def test_crlf_changes_nothing(path):
    old, new = (WRITERS[path]([made_up("alpha", version), BETA]) for version in "12")
    crlf = [text.replace("\n", "\r\n") for text in (old, new)]
    saved = read_diff(lock_diff(path, old, new).replace("\n", "\r\n"))
    for lock in (read(path, *crlf), read(path, *crlf, 3), saved):
        assert (moves(lock), lock.unknowns) == ([("alpha", "upgraded", "1", "2")], ())
    assert read(path, old, crlf[0]).is_only_reformatted


def test_spans_and_runs_are_in_the_diff():
    new = made_up("alpha", "1.1")
    diff = lock_diff("uv.lock", uv_lock(RELEASES), uv_lock([new, BETA, GAMMA]))
    lock = read_diff(diff)
    [package] = lock.packages
    assert shown(diff, package.span) == 'version = "1.1"'
    assert [
        (shown(diff, artifact.hash_span), int(shown(diff, artifact.size_span)))
        for artifact in package.new[0].artifacts
    ] == [(file.sha256, file.size) for file in new.files]
    assert package.new[0].has_all_artifacts
    with_hashes = [at for at, line in enumerate(diff.split("\n")) if "sha256" in line]
    assert [line for run in lock.artifact_runs for line in run] == with_hashes


@pytest.mark.parametrize("context", [None, 0, 3])
@pytest.mark.parametrize(("path", "write"), LAYOUTS)
def test_a_replaced_hash_is_urgent(path, write, context):
    old = write(RELEASES)
    new = old.replace(WHEEL.sha256, OTHER_HASH)
    lock = read(path, old, new, context)
    [signal] = lock.signals
    assert (signal.kind, signal.replaces_hash, signal.urgency) == (Kind.ARTIFACT_CHANGED, True, 0)
    assert signal.detail.endswith(f"was replaced: sha256:{WHEEL.sha256} → sha256:{OTHER_HASH}")
    assert OTHER_HASH in new.split("\n")[signal.line - 1]
    is_named = context is None or not (write is requirements or (write, context) == (pip_pylock, 0))
    assert [p.name for p in lock.packages] == [signal.package] == ["beta" if is_named else None]
    assert bool(lock.unknowns) != is_named


@pytest.mark.parametrize("context", [None, 0, 3])
@pytest.mark.parametrize("path", TOML)
def test_an_added_wheel_is_told_from_a_removed_one(path, context):
    less, more = (WRITERS[path]([ALPHA, made_up("beta", "1.0", t)]) for t in (TAGS[:-1], TAGS))
    added, removed = read(path, less, more, context), read(path, more, less, context)
    name = BETA.files[-1].name
    assert details(added) == [f"A wheel was added to beta 1.0 for another platform: {name}"]
    assert details(removed) == [f"A file was removed from beta 1.0: {name}"]
    assert moves(added) == moves(removed) == [("beta", "changed", "1.0", "1.0")]
    assert added.signals[0].urgency == 2


def test_dropped_hashes_are_urgent():
    lock = read("requirements.txt", requirements([ALPHA]), "alpha==1.0\n")
    assert details(lock) == ["All hashes of alpha 1.0 were dropped"]
    one = edit("uv.lock", f', hash = "sha256:{WHEEL.sha256}"', "", 0)
    assert details(one) == [f"The hash of {WHEEL.name} was dropped: sha256:{WHEEL.sha256}"]
    assert lock.signals[0].urgency == one.signals[0].urgency == 0


@pytest.mark.parametrize("context", [None, 3])
@pytest.mark.parametrize("version", ["1.0", "1.1"])
@pytest.mark.parametrize("path", ["uv.lock", "pylock.toml"])
def test_one_wheel_on_another_host(path, version, context):
    beta = made_up("beta", version, TAGS)
    old, new = WRITERS[path](RELEASES), WRITERS[path]([ALPHA, beta, GAMMA])
    name = beta.files[5].name
    lock = read(path, old, new.replace(f"{HOST}/{name}", f"https://a:pw@x.test/{name}"), context)
    assert details(lock) == [
        f"The host of {name} changed: https://files.pythonhosted.org → https://x.test"
    ]
    assert (lock.signals[0].kind, lock.signals[0].urgency) == (Kind.SOURCE_CHANGED, 0)
    assert "pw@" not in repr(lock)


@pytest.mark.parametrize("context", [None, 3])
@pytest.mark.parametrize("path", TOML)
def test_another_index(path, context):
    write, own = WRITERS[path], "https://x.test/simple"
    moved = read(path, write(RELEASES), write([ALPHA._replace(index=own), BETA, GAMMA]), context)
    assert details(moved) == [f"The source of alpha changed: {INDEX} → {own}"]
    new = made_up("zeta", "1")._replace(index=own)
    assert details(read(path, write(RELEASES), write([*RELEASES, new]))) == [
        f"The new package zeta comes from {own}, unlike every other package in the lock"
    ]


@pytest.mark.parametrize(("path", "template"), REPOSITORIES.items())
def test_a_new_commit_is_no_new_source(path, template):
    old = template.format("https://me:pw@x.test/tool", "a" * 40)
    commit = read(path, old, old.replace("a" * 40, "b" * 40))
    [package] = commit.packages
    assert package.new[0].source == ("vcs", f"https://x.test/tool@{'b' * 40}", "b" * 40)
    assert (package.name, package.movement, commit.signals) == ("tool", "changed", ())
    assert details(read(path, old, old.replace("x.test", "y.test"))) == [
        "The source of tool changed: https://x.test/tool → https://y.test/tool"
    ]


@pytest.mark.parametrize(
    ("old", "new", "detail"),
    [
        ("-i https://a.test", "--index-url=https://u:pw@b.test", "--index-url changed: https://a"),
        ("", "--extra-index https://b.test", "--extra-index-url https://b.test was added"),
        ("", "-fwheels", "--find-links wheels was added"),
        ("--trusted-host a.test", "", "--trusted-host a.test was removed"),
        ("-i a\n-i b", "-i b\n-i a", "--index-url changed: b → a"),
        ("# note", "# note\f-i a", "--index-url a was added"),
    ],
)
def test_an_index_option_is_a_source(old, new, detail):
    lock = read("requirements.txt", f"{old}\nalpha==1\n", f"{new}\nalpha==1\n", 3)
    [found] = details(lock)
    assert found.startswith(f"The option {detail}")
    assert "pw" not in found
    assert lock.other_changes


@pytest.mark.parametrize("context", [None, 0, 3])
@pytest.mark.parametrize("path", WRITERS)
@pytest.mark.parametrize(
    ("written", "message"),
    [
        (OTHER_HASH[1:], "Digest has 63 characters, but a sha256 digest has 64"),
        (f"g{OTHER_HASH[1:]}", 'Digest has "g" at character 1; hex has only 0-9 and a-f'),
    ],
)
def test_a_malformed_hash(path, written, message, context):
    old = WRITERS[path](RELEASES)
    new = old.replace(WHEEL.sha256, written)
    [fault] = read(path, old, new, context).faults
    assert (fault.kind, fault.message) == (FaultKind.MALFORMED_HASH, message)
    assert (
        shown(lock_diff(path, old, new, 3 if context is None else context), fault.span) == written
    )
    assert not read(path, new, old, context).faults


@pytest.mark.parametrize("context", [None, 3])
@pytest.mark.parametrize(
    ("before", "after", "kind", "words"),
    [
        (f"sha256:{WHEEL.sha256}", WHEEL.sha256, "MALFORMED_HASH", "not start with an algorithm"),
        (f"256:{WHEEL.sha256}", f"265:{WHEEL.sha256}", "MALFORMED_HASH", 'algorithm "sha265"'),
        *(
            (f'{WHEEL.sha256}", size = {WHEEL.size}', f'{WHEEL.sha256}", size = {size}', *rest)
            for size in ("-1", "1.5", "12kB", '"12"', "true", "")
            for rest in [("MALFORMED_SIZE", "is not a number of bytes")]
        ),
        (WHEEL.name, WHEEL.name.replace("beta", "beta2"), "WRONG_FILE", "is of beta2 1.0, but"),
        (WHEEL.name, WHEEL.name.replace("1.0", "1.1"), "WRONG_FILE", "is of beta 1.1, but"),
        ("beta-1.0.tar.gz", "beta-x-1.0.tar.gz", "WRONG_FILE", "is of beta-x 1.0, but"),
        ('"gamma"\nversion = "1.0"', '"gamma"\nversion = "2"', "WRONG_FILE", "package is gamma 2"),
    ],
)
def test_other_faults(before, after, kind, words, context):
    [fault] = edit("uv.lock", before, after, context).faults
    assert fault.kind is FaultKind[kind]
    assert words in fault.message


def test_a_url_that_disagrees_with_its_file():
    old = pip_pylock(RELEASES)
    [fault] = read("pylock.toml", old, old.replace("/gamma-1.0", "/delta-1.0"), 3).faults
    assert fault.message.startswith('The URL\'s file "delta-1.0-py3-none-any.whl" is of delta 1.0')


@pytest.mark.parametrize(
    ("name", "version", "file"),
    [
        ("torch", "2.1.0+cpu", "torch-2.1.0%2Bcpu-cp311-none-win32.whl"),
        ("torch", "2.1.0", "torch-2.1.0+cpu-cp311-none-win32.whl"),
        ("zope-event", "5.0.0", "Zope.Event-5.0.tar.gz"),
        ("demo", "1.0.post1", "demo-1.0-1.tar.gz"),
        ("demo", "1!2rc1", "demo-1%212.0.c1.zip"),
        ("demo-2", "1.0", "demo-2-1.0.tar.gz"),
        ("demo-2", "1", "demo-2-1.tar.gz"),
        ("demo", "1.0", "demo-1.0.macosx-10.9-x86_64.tar.gz"),
    ],
)
def test_a_valid_file_name_is_no_fault(name, version, file):
    release = ALPHA._replace(name=name, version=version, files=(WHEEL._replace(name=file),))
    lock = read("uv.lock", "", uv_lock([release]))
    assert (moves(lock), lock.faults) == ([(name, "added", "", version)], ())


def test_an_archive_may_have_any_name():
    archive = f'{{ url = "https://x.test/repo-9.zip", hashes = {{ sha256 = "{OTHER_HASH}" }} }}'
    lock = read("pylock.toml", "", f'[[packages]]\nname = "tool"\narchive = {archive}\n')
    assert (moves(lock), lock.faults) == ([("tool", "added", "", "?")], ())


@pytest.mark.parametrize("context", [None, 1, 3])
def test_upload_times_are_only_reformatting(context):
    old = uv_lock(RELEASES)
    new = re.sub(r"(size = \d+)", r'\1, upload-time = "2024-01-01T00:00:00Z"', old)
    new = new.replace("revision = 1", "revision = 2")
    assert read("uv.lock", old, new, context).is_only_reformatted


@pytest.mark.parametrize("path", WRITERS)
def test_order_and_quotes_are_only_reformatting(path):
    new = WRITERS[path]([GAMMA, ALPHA, BETA._replace(files=BETA.files[::-1])]).replace('"', "'")
    assert read(path, WRITERS[path](RELEASES), new).is_only_reformatted


def test_a_wheel_that_moves_between_hunks_is_not_reformatting():
    old = uv_lock(RELEASES)
    [line] = (line for line in old.splitlines(keepends=True) if WHEEL.name in line)
    new = old.replace(line, "").removesuffix("]\n") + f"{line}]\n"
    lock = read("uv.lock", old, new, 0)
    assert lock.unknowns
    assert not lock.reformatted


@pytest.mark.parametrize("context", [None, 3])
@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("uv.lock", "\nsdist", '\ndependencies = [\n    { name = "x", version = "2" },\n]\nsdist'),
        (
            "uv.lock",
            '11"\n',
            '11"\nconflicts = [[\n    { extra = "a" },\n], [\n    { extra = "b" },\n]]\n',
        ),
        ("uv.lock", '11"\n', '11"\n[[manifest.dependency-metadata]]\nname = "x"\nversion = "2"\n'),
        ("poetry.lock", "\n]\n", '\n]\n\n[package.dependencies]\nname = "1"\nversion = "2"\n'),
        ("poetry.lock", '["main"]', '["dev"]'),
        ("requirements.txt", "via project", "via other"),
        ("requirements.txt", "alpha==1.0", "alpha[x]==1.0 ; os_name == 'nt'"),
    ],
)
def test_other_changes_are_no_packages(path, before, after, context):
    lock = edit(path, before, after, context)
    assert lock.other_changes
    assert not (lock.packages or lock.signals or lock.unknowns or lock.is_only_reformatted)


def test_a_heading_is_no_evidence():
    head = '--- a/uv.lock\n+++ b/uv.lock\n@@ -7 +7 @@ name = "alpha"\n'
    lock = read_diff(f'{head}-version = "1"\n+version = "2"\n')
    assert (lock.packages, lock.other_changes) == ((), (range(3, 5),))
    assert lock.unknowns == (
        "2 changed lines could change what is installed, but could not be read as part of a "
        "package; the first is line 4"
        "; name the whole lock with --repo or --root",
    )


def test_a_damaged_section_gives_only_an_unknown():
    lock = read_diff('--- a/uv.lock\n+++ b/uv.lock\n@@ -7,5 +7,9 @@\n-version = "1"\n+x = "2"\n')
    assert (lock.packages, len(lock.unknowns)) == ((), 1)


@pytest.mark.parametrize(
    "added",
    [
        "[[ 'package' ]] # x\n\"name\"='zeta'\nversion = '''2'''\n",
        '[[package]]\nname = "\\u007Aeta"\nversion = "2"\nsource.registry = "x"\n',
        '[[package]]\nname = "zeta"\nx = """\n[[package]]\nname = "fake"\n"""\nversion = "2"\n',
        '[[package]]\nname = """\nzeta"""\nversion = "2"\n',
        '[[package]]\nname = "zeta"\nx = [[\n["package"]\n]]\nversion = "2"\n',
    ],
)
def test_unusual_toml_hides_no_package(added):
    old = uv_lock(RELEASES)
    whole, hunks = (read("uv.lock", old, old + added, context) for context in (None, 3))
    assert moves(whole) == [("zeta", "added", "", "2")]
    assert moves(hunks) == moves(whole) or hunks.unknowns
    assert "fake" not in [package.name for package in hunks.packages]


def test_packages_in_one_inline_array():
    old, new = (f'package = [{{ name = "zeta", version = "{version}" }}]\n' for version in "12")
    assert moves(read("uv.lock", old, new)) == [("zeta", "upgraded", "1", "2")]
    assert read("uv.lock", old, new, 3).unknowns


def test_a_whole_file_that_is_not_toml():
    assert "The new lock is not valid TOML" in edit("uv.lock", "revision = 1", "revision").unknowns


def test_a_project_with_a_dynamic_version():
    own = '\n[[package]]\nname = "zeta"\nsource = { editable = "." }\n'
    lock = read("uv.lock", uv_lock(RELEASES), uv_lock(RELEASES) + own)
    assert (moves(lock), lock.signals) == ([("zeta", "added", "", "?")], ())
    assert lock.packages[0].new[0].source.kind == "local"


@pytest.mark.parametrize(("folder", "signals"), [("pk/m2", 0), ("../m2", 1), ("m2", 1)])
def test_a_new_member_beside_another_is_no_odd_source(folder, signals):
    member = '\n[[package]]\nname = "{}"\nversion = "1"\nsource = {{ editable = "{}" }}\n'
    old = uv_lock(RELEASES) + member.format("app", ".") + member.format("m1", "pk/m1")
    assert len(read("uv.lock", old, old + member.format("m2", folder)).signals) == signals


def test_a_renamed_project_hides_nothing():
    own = (
        '[[package]]\nname = "{}"\nversion = "1"\nsource = {{ virtual = "." }}\ndependencies = [\n'
    )
    old, new = (own.format(name) + '    { name = "x" },\n]\n' for name in "ab")
    assert read("uv.lock", old, new, 3).blind_spots == ()


def test_loose_requirements_are_no_lock():
    assert read("requirements.txt", "a>=1\nb==1\nc==1.*\n", "a>=2\nb==1\nc==2.*\n-e .\n") is None
    lock = read("requirements.txt", "a>=1\nb==1\nc==1\n", "a>=2\nb===2  # why\nc>=1\n")
    assert sorted(moves(lock)) == [("b", "upgraded", "1", "2"), ("c", "changed", "1", "")]
    assert lock.unknowns == ("The diff shows no new pinned version of c",)


def test_hashes_that_pip_no_longer_joins_to_their_pin():
    assert details(edit("requirements.txt", "alpha==1.0 \\", "alpha==1.0", 3)) == [
        "All hashes of alpha 1.0 were dropped"
    ]


@pytest.mark.parametrize("write", [uv_lock, pylock, poetry_lock])
def test_a_file_that_is_no_lock(write):
    assert read("notes.toml", "", write(RELEASES)) is None


@pytest.mark.parametrize("context", [None, 3])
def test_a_path_beside_a_files_url_is_where_it_comes_from(context):
    url = f'url = "{WHEEL.url}"'
    lock = edit("pylock.toml", url, f'path = "vendor/{WHEEL.name}", {url}', context)
    assert [signal.kind for signal in lock.signals] == [Kind.SOURCE_CHANGED]
    assert details(lock)[0].endswith(f"→ the local path vendor/{WHEEL.name}")


def test_an_archives_path_comes_before_its_url():
    old = '[[packages]]\nname = "a"\narchive = { url = "https://h/a.zip", hashes = {} }\n'
    lock = read("pylock.toml", old, old.replace("{ url", '{ path = "b.zip", url'))
    assert details(lock) == ["The source of a changed: https://h/a.zip → b.zip"]
