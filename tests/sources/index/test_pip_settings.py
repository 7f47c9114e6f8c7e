"""pip's settings, with pip as the oracle."""

import shutil
from pathlib import Path

import pytest

from hunkwise.sources.files import SourceError
from support.builders import write
from support.fetchers import NAME, by_hunkwise, by_pip, fetch
from support.index import PASSWORD

GLOBAL = "[global]\nextra-index-url =\nfind-links =\n"


@pytest.mark.parametrize(
    ("text", "variable", "owner"),
    [
        ("index-url = {private}", False, "private"),
        ("index_url = {public}\n[download]\nindex-url = {private}", False, "private"),
        ("index-url = {private}", True, "public"),
    ],
)
def test_the_users_file_is_read(public, private, home, env, text, variable, owner):
    text = text.format(public=public.url, private=private.url)
    write(home, {".config/pip/pip.conf": GLOBAL + text, ".config/uv/uv.toml": ""})
    env(PIP_CONFIG_FILE=None, PIP_INDEX_URL=public.url if variable else None)
    assert (by_hunkwise(), by_pip()) == (owner, owner)


@pytest.mark.parametrize("place", ["{root}/files/{name}", "{root}/flat", "{folder}", "{wheel}"])
def test_find_links_is_a_page_a_folder_or_one_wheel(private, env, tmp_path, place):
    folder = tmp_path / "private"
    place = place.format(root=private.root, name=NAME, folder=folder, wheel=folder / NAME)
    env(PIP_NO_INDEX="yes", PIP_FIND_LINKS=place)
    assert (by_hunkwise(), by_pip()) == ("private", "private")


def test_the_hash_in_a_find_links_url_is_verified(private, env):
    env(PIP_NO_INDEX=1, PIP_FIND_LINKS=f"{private.root}/files/{NAME}#sha256={'0' * 64}")
    assert (by_hunkwise(), by_pip()) == (None, None)
    assert private.downloads


@pytest.mark.parametrize("variable", ["PIP_FIND_LINKS", "PIP_INDEX_URL", "PIP_CONFIG_FILE"])
def test_a_relative_path_does_not_let_the_working_folder_choose(public, env, tmp_path, variable):
    public.publish([])
    shutil.copytree(tmp_path / "public", Path("demo"))
    env(**{variable: "demo"})
    with pytest.raises(SourceError, match="relative"):
        fetch()


@pytest.mark.parametrize(
    "text", [f"http://me:{PASSWORD}@127.0.0.1", f"{GLOBAL}index-url = http://me:{PASSWORD}/x@[::1]"]
)
def test_a_faulty_setting_is_not_quoted(home, env, text):
    env(PIP_CONFIG_FILE=write(home, {"pip.conf": text}) / "pip.conf", PIP_INDEX_URL=None)
    with pytest.raises(SourceError, match="pip's") as caught:
        fetch()
    assert PASSWORD not in str(caught.value)
