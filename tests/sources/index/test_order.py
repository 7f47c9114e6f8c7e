"""Which source is asked when, and what ends the search."""

import pytest

from hunkwise.sources.files import SourceError
from hunkwise.sources.index.errors import NotOnIndex
from support.fetchers import by_hunkwise, by_uv, fetch, wheel_of


@pytest.mark.parametrize("variable", ["UV_INDEX", "PIP_EXTRA_INDEX_URL"])
@pytest.mark.parametrize("status", [401, 403, 429, 500, 503, 0, "down"])
def test_a_private_index_that_fails_ends_the_search(public, private, env, variable, status):
    env(**{variable: private.url}, UV_HTTP_RETRIES=0)
    if status == "down":
        private.go_down()
    else:
        private.status = status
    with pytest.raises(SourceError) as caught:
        fetch()
    assert not isinstance(caught.value, NotOnIndex)
    assert public.requests == []


@pytest.mark.parametrize(
    ("status", "owner"), [(None, "private"), (404, "public"), (401, None), (503, None)]
)
def test_only_a_404_moves_on(private, env, status, owner):
    env(UV_INDEX=private.url, UV_HTTP_RETRIES=0)
    private.status = status
    assert by_hunkwise() == by_uv() == owner


def test_the_first_index_with_the_project_decides(private, env, tmp_path):
    env(UV_INDEX=private.url)
    private.publish([wheel_of("private", tmp_path, "2.0")])
    assert by_uv() is None
    with pytest.raises(NotOnIndex, match="UV_INDEX_STRATEGY"):
        fetch()
    env(UV_INDEX_STRATEGY="unsafe-first-match")
    assert by_hunkwise() == by_uv() == "public"


def test_an_absent_release_is_told_from_a_listed_file_that_is_gone(public):
    public.statuses = [404]
    with pytest.raises(NotOnIndex):
        fetch()
    public.statuses = [None, 404]
    with pytest.raises(SourceError, match="HTTP 404") as caught:
        fetch()
    assert not isinstance(caught.value, NotOnIndex)


@pytest.mark.parametrize("statuses", [[503], [429], [0], [None, 503], [None, 0]])
def test_a_passing_failure_is_retried(public, statuses):
    public.statuses = list(statuses)
    assert by_hunkwise() == "public"
    assert len(public.requests) == 3


def test_a_download_that_breaks_off_starts_over(public):
    sizes = [50, None]
    public.serve = lambda data: data[: sizes.pop(0)]
    assert by_hunkwise() == "public"


@pytest.mark.parametrize(("status", "requests"), [(503, 2), (403, 1)])
def test_retries_end(public, status, requests):
    public.status = status
    assert by_hunkwise() is None
    assert len(public.requests) == requests


def test_a_remote_page_cannot_name_a_local_file(public, tmp_path):
    public.link_prefix = f"{(tmp_path / 'public').as_uri()}/"
    assert by_hunkwise() is None
