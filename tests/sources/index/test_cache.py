"""Earlier downloads, and the receipts that say which index served them."""

import hashlib

import pytest

from hunkwise.sources.artifact_spec import ArtifactSpec
from hunkwise.sources.index.cache import cached_wheels
from support.builders import write
from support.fetchers import NAME, by_hunkwise, fetch, wheel_of


def test_namesakes_are_kept_apart_by_hash(public, private, env, own_folders):
    first = fetch()
    digest = hashlib.sha256(public.files[NAME]).hexdigest()
    assert first == own_folders / "cache/wheels" / digest / NAME
    env(PIP_INDEX_URL=private.url)
    second = fetch()
    assert (first.read_bytes(), second.read_bytes()) == (public.files[NAME], private.files[NAME])
    assert cached_wheels(ArtifactSpec("demo", "1.0")) == [second, first]


@pytest.mark.parametrize(
    ("algorithm", "downloads"), [("sha256", 1), ("sha512", 1), ("md5", 2), (None, 2)]
)
def test_only_a_strong_hash_saves_a_download(public, algorithm, downloads):
    public.algorithm = algorithm
    assert fetch() == fetch()
    assert len(public.downloads) == downloads


def test_a_changed_copy_is_replaced_and_is_never_used_offline(private, env):
    fetch().write_bytes(private.files[NAME])
    env(UV_OFFLINE=1)
    assert by_hunkwise() is None
    env(UV_OFFLINE=0)
    assert by_hunkwise() == "public"


def test_a_file_of_the_flat_layout_is_found_but_is_not_fetched_from(public, own_folders):
    flat = write(own_folders, {f"cache/wheels/{NAME}": public.files[NAME]}) / "cache/wheels" / NAME
    assert cached_wheels(ArtifactSpec("demo", "1.0")) == [flat]
    assert fetch() != flat
    assert len(public.downloads) == 1


@pytest.mark.parametrize("algorithm", ["sha256", None])
def test_offline_each_index_gives_what_it_served(public, private, env, algorithm):
    indexes = {"public": public, "private": private}
    for offline in (0, 1):
        for owner, index in indexes.items():
            index.algorithm = algorithm
            index.requests.clear()
            env(PIP_INDEX_URL=index.url, UV_OFFLINE=offline)
            assert by_hunkwise() == owner
    assert public.requests == private.requests == []


def test_one_indexs_download_does_not_stand_in_for_another(private, env):
    assert by_hunkwise() == "public"
    env(UV_INDEX=private.url, UV_OFFLINE=1)
    assert by_hunkwise() is None


def test_an_old_404_moves_on_only_in_offline_mode(private, env):
    private.publish([])
    env(UV_INDEX=private.url)
    assert by_hunkwise() == "public"
    private.go_down()
    assert by_hunkwise() is None
    env(UV_OFFLINE=1)
    assert by_hunkwise() == "public"


@pytest.mark.parametrize("status", [401, 503])
def test_no_receipt_overrules_an_index_that_answers(public, status):
    assert by_hunkwise() == "public"
    public.status = status
    assert by_hunkwise() is None


@pytest.mark.parametrize("change", ["withdrawn", "replaced"])
def test_a_wheel_that_the_index_no_longer_lists_is_forgotten(public, env, tmp_path, change):
    assert by_hunkwise() == "public"
    public.publish([wheel_of("other", tmp_path)] if change == "replaced" else [])
    public.statuses = [None, 403]
    assert by_hunkwise() is None
    env(UV_OFFLINE=1)
    assert by_hunkwise() is None


@pytest.mark.parametrize("text", ["", "[]", '{"wheels": 1}'])
def test_a_damaged_receipt_counts_as_none(env, own_folders, text):
    fetch()
    [receipt] = (own_folders / "cache/receipts").iterdir()
    receipt.write_text(text)
    env(UV_OFFLINE=1)
    assert by_hunkwise() is None
    env(UV_OFFLINE=0)
    assert by_hunkwise() == "public"
