"""A lock's files from an index: what is asked of it, and what is made of its answers."""

import threading
from datetime import date

import pytest

from hunkwise.changes.signals.model import Kind
from hunkwise.settings import Limits
from hunkwise.sources import dirs
from hunkwise.sources.artifact_spec import ArtifactSpec
from hunkwise.sources.evidence import Cause
from hunkwise.sources.files import Notice, no_progress
from hunkwise.sources.index.download import download
from hunkwise.syntax.locks.model import PackageSource, SourceKind
from support.builders import wheel
from support.index import Index, make_certificate
from support.locked import (
    HASH,
    MAC,
    PACKAGE,
    SIZE,
    UNKNOWN,
    WINDOWS,
    WRONG,
    bare,
    built,
    change,
    entry,
    faults,
    gathered,
    names,
    one,
    release,
    sha256,
    swapped,
)

PATIENCE = 20
both_forms = pytest.mark.parametrize("is_json", [False, True], ids=["html", "json"])


@pytest.fixture
def publish(public, tmp_path):
    """Makes a file, and puts it on the index."""
    public.files.clear()

    def publish(*arguments, **options):
        path = built(tmp_path / "made", *arguments, **options)
        public.files[path.name] = path.read_bytes()
        return path

    return publish


@pytest.fixture
def many(publish):
    def added(name):
        return change(None, release("1.1", publish("1.1", name=name), name=name))

    return [added(f"p{number}") for number in range(12)]


def fetched(old, new, **options):
    return one(old, new, fetch=no_progress, **options)


def test_one_listing_serves_both_releases_and_a_warm_cache_saves_the_downloads(public, publish):
    old, new = publish("1.0"), publish("1.1")
    sides = release("1.0", old), release("1.1", publish("1.1", "sdist"), publish("1.1", MAC), new)
    first = fetched(*sides)
    assert names(first) == [(old.name, new.name)]
    assert not (first.faults or first.signals or first.failure or first.notes)
    assert sorted(public.requests) == [f"/files/{old.name}", f"/files/{new.name}", "/simple/demo/"]
    public.requests.clear()
    assert fetched(*sides) == first == one(*sides)
    assert public.requests == ["/simple/demo/"]


def test_a_server_that_the_lock_names_gets_no_request(start, publish, tmp_path):
    other = start(Index([planted := wheel(tmp_path / "planted", {"demo.py": "x"}, "1.1")]))
    artifact = entry(planted, url=f"{other.root}/files/{planted.name}")
    locked = release("1.1", artifact, source=PackageSource(SourceKind.INDEX, other.url))
    assert fetched(None, locked).failure.cause is Cause.NOT_FOUND
    publish("1.1")
    assert faults(fetched(None, locked)) == [("HASH_MISMATCH", PACKAGE, True)]
    by_url = locked._replace(source=PackageSource(SourceKind.URL, artifact.url))
    assert not fetched(None, by_url).pairs
    assert other.connections == 0


@pytest.mark.parametrize("lacking", ["1.0", "1.1"])
def test_both_sides_are_sdists_if_either_has_only_one(lacking, publish):
    def locked(version):
        wheels = [] if version == lacking else [publish(version)]
        return release(version, publish(version, "sdist"), *wheels)

    assert names(fetched(locked("1.0"), locked("1.1"))) == [("demo-1.0.tar.gz", "demo-1.1.tar.gz")]


def test_a_wheel_is_read_whole_after_a_release_with_only_an_sdist(publish):
    result = fetched(release("1.0", publish("1.0", "sdist")), release("1.1", new := publish("1.1")))
    assert names(result) == [(None, new.name)]
    assert "all of the new one is shown" in result.notes[0]


def test_one_sdist_can_be_downloaded_even_if_it_is_yanked(public, publish):
    publish("1.0")
    path = publish("1.0", "sdist")
    public.details[path.name] = {"yanked": True}
    spec = ArtifactSpec("demo", "1.0", is_sdist=True)
    assert download(spec, Limits(), no_progress).read_bytes() == path.read_bytes()


def test_every_locked_file_is_held_against_the_listing_without_a_download(public, publish):
    public.json = True
    new, windows = publish("1.1"), publish("1.1", WINDOWS)
    sized = entry(publish("1.1", MAC), size=5, size_span=SIZE)
    absent, egg = (entry(new, name=f"demo-1.1{end}") for end in ("-py2-none-any.whl", "-py2.7.egg"))
    result = fetched(None, release("1.1", new, swapped(windows), sized, absent, egg))
    assert faults(result) == [
        ("HASH_MISMATCH", PACKAGE, False),
        ("HASH_MISMATCH", HASH, True),
        ("SIZE_MISMATCH", SIZE, True),
    ]
    assert (
        f"{windows.name} on {public.host} has sha256:{sha256(windows)}" in result.faults[1].message
    )
    assert public.downloads == [f"/files/{new.name}"]
    assert len(result.unread) == 4


@pytest.mark.parametrize("algorithm", ["sha256", "md5", None])
@pytest.mark.parametrize("has_names", [True, False])
def test_a_swapped_hash_is_caught_whichever_hashes_the_index_gives(
    algorithm, has_names, public, publish
):
    public.algorithm, new = algorithm, publish("1.1")
    assert fetched(None, release("1.1", new if has_names else bare(new))).pairs
    result = fetched(None, release("1.1", swapped(new) if has_names else UNKNOWN))
    assert faults(result) == [("HASH_MISMATCH", HASH, True)]
    assert not (result.pairs or result.failure)


def test_hashes_that_the_index_cannot_vouch_for_are_owned_up_to(public, publish):
    public.algorithm = None
    result = fetched(None, release("1.1", publish("1.1"), swapped(publish("1.1", WINDOWS))))
    assert result.notes == ("the index gives no hash to check for 1 other file of demo 1.1",)


def test_bare_hashes_against_the_index(publish):
    new, windows = bare(publish("1.1")), bare(publish("1.1", WINDOWS))

    def found(*hashes, whole=True):
        return faults(fetched(None, release("1.1", *hashes, whole=whole)))

    assert found(new, windows) == found(new) == []
    assert found(new, UNKNOWN) == [("HASH_MISMATCH", HASH, True)]
    assert found(new, windows, UNKNOWN) == [("HASH_MISMATCH", HASH, False)]
    assert found(new, UNKNOWN, whole=False) == [("HASH_MISMATCH", HASH, False)]
    assert names(fetched(None, release("1.1", windows))) == [(None, f"demo-1.1-{WINDOWS}.whl")]


def test_an_index_that_serves_other_bytes_than_it_lists_is_a_failure(public, publish):
    public.serve = lambda data: data[::-1]
    result = fetched(None, release("1.1", publish("1.1")))
    assert "the download was discarded" in result.failure.message
    assert not (result.pairs or list(dirs.wheel_cache().iterdir()))


def test_an_index_that_lists_the_locks_wrong_hash_proves_nothing(public, publish):
    new = publish("1.1")
    public.details[new.name] = {"hashes": {"sha256": WRONG}}
    result = fetched(None, release("1.1", swapped(new)))
    assert result.failure
    assert not result.pairs


def test_a_wheel_that_only_find_links_has_is_no_stranger(publish, env, tmp_path):
    built = wheel(tmp_path / "links", {}, "1.1")
    env(PIP_FIND_LINKS=built.parent)
    result = fetched(None, release("1.1", bare(publish("1.1", "sdist")), bare(built)))
    assert (names(result), result.faults) == ([(None, built.name)], ())


def test_the_wheels_option_saves_a_download_but_not_the_comparison(public, publish):
    new, windows = publish("1.1"), publish("1.1", WINDOWS)
    locked = release("1.1", new, swapped(windows))
    windows.unlink()
    result = fetched(None, locked, wheels_option=new.parent)
    assert (result.pairs, public.downloads) == (((None, new),), [])
    assert faults(result) == [("HASH_MISMATCH", HASH, True)]
    public.status = 403
    result = fetched(None, locked, wheels_option=new.parent)
    assert "not compared with the index" in result.notes[0]


@both_forms
def test_yanks_and_dates(is_json, public, publish):
    public.json = is_json
    first, second = publish("1.1"), publish("1.1", WINDOWS)

    def after(*yanks):
        for day, path, yanked in zip((9, 7), (first, second), yanks, strict=True):
            public.details[path.name] = {
                "yanked": yanked,
                "upload-time": f"2024-05-0{day}T01:02:03Z",
            }
        return fetched(None, release("1.1", first, second))

    assert after(False, False).signals == ()
    assert after(False, False).uploaded == date(2024, 5, 7)
    assert after(True, True).signals[0].message == "demo 1.1 is yanked, with no reason given"
    [signal] = after(False, "Bad\n\x1b[2J" + "x" * 999).signals
    assert signal.message.startswith("1 of 2 files of demo 1.1 is yanked: Bad")
    assert signal.message.isprintable()
    assert len(signal.message) < 300
    assert signal[:3] == (Kind.YANKED, "1.1", "uv.lock")
    assert (signal.span, signal.package) == (PACKAGE, "demo")


@both_forms
@pytest.mark.parametrize(
    ("attested", "message"),
    [
        ([], None),
        ([1, 2], None),
        ([0, 1, 2], None),
        ([0], "demo 1.0 has provenance on the index, and demo 1.1 has none"),
        (
            [0, 1],
            "demo 1.0 has provenance on the index, and there is none for 1 of 2 files of demo 1.1",
        ),
    ],
)
def test_lost_provenance(is_json, attested, message, public, publish):
    public.json = is_json
    paths = publish("1.0"), publish("1.1"), publish("1.1", WINDOWS)
    public.details = {paths[at].name: {"provenance": f"{public.root}/proof"} for at in attested}
    result = fetched(release("1.0", paths[0]), release("1.1", *paths[1:]))
    expected = [(Kind.PROVENANCE_LOST, message)] if message else []
    assert [(signal.kind, signal.message) for signal in result.signals] == expected


def test_odd_details_do_not_spoil_a_listing(public, publish):
    public.json, new = True, publish("1.1")
    public.details[new.name] = {"size": "big", "upload-time": 5, "provenance": None}
    result = fetched(None, release("1.1", new))
    assert result.pairs
    assert not (result.faults or result.uploaded)


def test_kept_answers_serve_later_checks_with_no_network(public, publish, tmp_path):
    new, windows, answers = publish("1.1"), publish("1.1", WINDOWS), {}
    public.details[new.name] = {"yanked": "Broken", "upload-time": "2024-05-07T00:00:00Z"}
    absent = release("2.0", wheel(tmp_path, {}, "2.0"))
    packages = [change(None, release("1.1", new, swapped(windows))), change(None, absent)]
    first, missing = gathered(packages, fetch=no_progress, answers=answers)
    public.requests.clear()
    assert all((first.signals, first.faults, first.uploaded, missing.failure))
    assert gathered(packages, answers=answers) == [first, missing._replace(failure=None)]
    assert not one(None, release("1.1", new, windows), answers=answers).faults
    assert not public.requests


def test_an_index_that_is_down_gives_what_it_last_served(public, publish):
    sides = release("1.0", publish("1.0")), release("1.1", publish("1.1"), publish("1.1", MAC))
    first, tasks = fetched(*sides), []
    public.go_down()
    again = one(*sides, fetch=lambda task, *_: tasks.append(task))
    assert (again.pairs, again.faults, again.failure) == (first.pairs, (), None)
    assert "some locked files were not checked" in again.notes[0]
    assert sum(isinstance(task, Notice) for task in tasks) == 1
    first.pairs[0].new.unlink()
    assert "no intact copy" in fetched(*sides).failure.message


def test_requests_run_side_by_side_on_few_connections(public, many):
    public.keeps_connections = True
    barriers = {kind: threading.Barrier(4, timeout=PATIENCE) for kind in ("simple", "files")}
    public.before_reply = lambda path: barriers[path.split("/")[1]].wait()
    reports = []
    results = gathered(many, fetch=lambda *args: reports.append((threading.get_ident(), *args)))
    assert all(result.pairs for result in results)
    assert public.connections <= 8
    threads, tasks, done, totals = zip(*reports, strict=True)
    assert (set(threads), set(totals)) == ({threading.get_ident()}, {12})
    assert list(done) == sorted(done)
    assert tasks[-1] == "Downloading packages, 12 of 12"


def test_one_failure_does_not_stop_the_rest(public, many):
    del public.files["p3-1.1-py3-none-any.whl"]
    public.redirects["/files/p5-1.1-py3-none-any.whl"] = "/gone"
    many[7] = many[7]._replace(name="../p7")
    results = gathered(many, fetch=no_progress)
    failed = {at: result.failure.cause for at, result in enumerate(results) if not result.pairs}
    assert failed == {3: Cause.NOT_FOUND, 5: Cause.UNREADABLE, 7: Cause.UNREADABLE}
    assert results[5].why_not == f"cannot fetch p5 1.1: {public.host} answered HTTP 404"


def test_a_bad_setting_fails_each_package_with_its_reason(many, env):
    env(UV_OFFLINE="perhaps")
    assert all(
        "true or false" in each.failure.message for each in gathered(many, fetch=no_progress)
    )


@pytest.mark.parametrize("stall", ["before_reply", "before_rest"])
@pytest.mark.parametrize("has_tls", [False, True])
def test_cancelling_stops_threads_that_wait(stall, has_tls, public, many, start, env, tmp_path):
    if has_tls:
        files, certificate = public.files, make_certificate(tmp_path / "index.pem")
        public = start(Index(certificate=certificate))
        public.files = files
        env(PIP_INDEX_URL=public.url, PIP_CERT=certificate, HTTPS_PROXY=None)
    stalled, over = threading.Event(), threading.Event()
    setattr(public, stall, lambda _: stalled.set() or over.wait(PATIENCE))
    waiting = iter(range(3))

    def progress(*_):
        if stalled.is_set() and next(waiting, None) is None:
            raise KeyboardInterrupt

    try:
        with pytest.raises(KeyboardInterrupt):
            gathered(many, fetch=progress)
        assert "download" not in [thread.name for thread in threading.enumerate()]
    finally:
        over.set()
    assert not list(dirs.wheel_cache().glob("*"))
    assert len(public.downloads) <= 8


def test_all_wheels_are_downloaded_and_tied(public, publish):
    paths = publish("1.1"), publish("1.1", MAC), publish("1.1", "sdist")
    locked = release("1.1", *paths, swapped(windows := publish("1.1", WINDOWS)))
    result = fetched(None, locked, all_wheels=True)
    assert [path.name for path in result.read] == [path.name for path in paths[:2]]
    assert [each.name for each in result.unread] == [paths[2].name, windows.name]
    assert [signal.kind for signal in result.signals] == [Kind.PLATFORM_CODE]


@pytest.mark.parametrize("algorithm", ["sha256", None])
@pytest.mark.parametrize("has_url", [True, False])
def test_a_name_that_uv_normalised_is_the_indexes_file(algorithm, has_url, public, publish):
    public.algorithm = algorithm
    new, source = publish("1.1", name="dot.name"), publish("1.1", "sdist", name="dot.name")
    url = f"https://files.example/{new.name}" if has_url else None
    locked = entry(new, name="dot_name-1.1-py3-none-any.whl", url=url, hash_span=HASH)
    result = fetched(None, release("1.1", source, locked, name="dot-name"))
    assert (names(result), result.faults) == ([(None, "dot.name-1.1-py3-none-any.whl")], ())
    assert [each.name for each in result.unread] == [source.name]
    locked = locked._replace(hashes={"sha256": WRONG})
    result = fetched(None, release("1.1", source, locked, name="dot-name"))
    assert (faults(result), result.pairs) == ([("HASH_MISMATCH", HASH, True)], ())


@pytest.mark.parametrize("form", [entry, bare, None])
@pytest.mark.parametrize("keeps_sdist", [False, True])
def test_after_a_withdrawn_release_the_new_one_is_read_whole(form, keeps_sdist, public, publish):
    old, new, answers = [publish("1.0"), publish("1.0", "sdist")], publish("1.1"), {}
    for path in old[: 1 if keeps_sdist else 2]:
        del public.files[path.name]
    sides = release("1.0", *map(form, old) if form else ()), release("1.1", new)
    result = fetched(*sides, answers=answers)
    assert (names(result), result.failure, result.why_not) == ([(None, new.name)], None, "")
    assert "all of the new one is shown" in result.notes[0]
    if form is entry or not keeps_sdist:  # Else nothing says that it ever had a wheel.
        assert faults(result) == [("HASH_MISMATCH", PACKAGE, False)]
        assert "may have been withdrawn" in result.faults[0].message
        assert "demo 1.0" in result.faults[0].message
    assert one(*sides, answers=answers) == result


def test_an_old_release_that_cannot_be_had_is_not_called_withdrawn(public, publish):
    old, new, answers = publish("1.0"), publish("1.1"), {}
    sides = release("1.0", old), release("1.1", new)
    old.unlink()

    def fails():
        result = fetched(*sides, wheels_option=new.parent, answers=answers)
        return bool(result.failure) and not (result.pairs or result.faults)

    public.redirects[f"/files/{old.name}"] = "/gone"
    assert fails()
    kept = one(*sides, new.parent, answers=answers)
    assert not (kept.pairs or kept.faults)
    del public.files[old.name]
    assert not fails()
    public.status = 403
    assert fails()
    public.go_down()
    assert fails()


def test_old_hashes_that_the_hunks_hide_are_not_called_withdrawn(publish):
    publish("1.0")
    old = release("1.0", bare(publish("1.0", "sdist")), whole=False)
    result = fetched(old, release("1.1", publish("1.1")))
    assert result.why_not == "no locked wheel of demo 1.0 that the diff shows is on the index"
    assert not (result.pairs or result.faults)


def test_a_missing_file_that_is_added_to_a_release_is_told_from_its_others(publish):
    kept = publish("1.1")
    sides = release("1.1", bare(kept)), release("1.1", bare(kept), UNKNOWN)
    what = "no newly locked file of demo 1.1 is"
    assert fetched(*sides).failure.message == f"{what} on the index"
    assert one(*sides, wheels_option=kept.parent).failure.message == f"{what} in {kept.parent}"
    assert one(*sides, kept.parent).why_not == f"{what} downloaded"
