"""uv's settings, with uv as the oracle."""

from pathlib import Path

import pytest

from support.builders import write
from support.fetchers import by_hunkwise, by_uv
from support.index import PASSWORD, Index

NAMED = '[[index]]\nname = "my-corp"\nurl = "{url}"\n'
LOGIN = {"UV_INDEX_MY_CORP_USERNAME": "me", "UV_INDEX_MY_CORP_PASSWORD": PASSWORD}
CASES = {
    "index": (NAMED, {}, "private"),
    "default": (NAMED + "default = true", {}, "private"),
    "explicit": (NAMED + "explicit = true", {}, "public"),
    "extra-index-url": ('extra-index-url = ["{url}"]', {}, "private"),
    "pip table": ('[pip]\nextra-index-url = ["{url}"]', {}, "private"),
    "default variable": (NAMED + "default = true", {"UV_DEFAULT_INDEX": "{public}"}, "public"),
    "variable adds to file": (NAMED, {"UV_INDEX": "{empty}"}, "private"),
    "variable comes first": (NAMED, {"UV_INDEX": "{public}"}, "public"),
    "variable replaces a name": (NAMED, {"UV_INDEX": "my-corp={empty}"}, "public"),
    "two in a variable": ("", {"UV_INDEX": "{empty} {url}"}, "private"),
    "flat": ('[[index]]\nurl = "{root}/flat"\nformat = "flat"', {}, "private"),
    "flat folder": ('[[index]]\nurl = "{folder}"\nformat = "flat"', {}, "private"),
    "flat and absent": ('[[index]]\nurl = "{root}/gone"\nformat = "flat"', {}, None),
    "config on": (NAMED, {"UV_NO_CONFIG": "false"}, "private"),
    "config off": (NAMED, {"UV_NO_CONFIG": "1", "UV_DEFAULT_INDEX": "{public}"}, "public"),
    "config absent": ("", {"UV_CONFIG_FILE": "{folder}/uv.toml"}, None),
    "offline": ("", {"UV_OFFLINE": "1"}, None),
    "offline in file": ("offline = true", {}, None),
    "not offline": ("", {"UV_OFFLINE": "false"}, "public"),
    "offline links": ("", {"UV_OFFLINE": "1", "UV_FIND_LINKS": "{folder}"}, "private"),
    "no-index": ('no-index = true\nfind-links = ["{root}/flat"]', {}, "private"),
    "malformed": ("index = 1", {}, None),
}
LOGINS = {
    "none": (NAMED, {}, None),
    "name in file": (NAMED, LOGIN, "private"),
    "name in variable": ("", LOGIN | {"UV_INDEX": "my-corp={url}"}, "private"),
    "other name": ("", LOGIN | {"UV_INDEX": "other={url}"}, None),
    "never": (NAMED + 'authenticate = "never"', LOGIN, None),
    "ignored code": (NAMED + "ignore-error-codes = [401]", {}, "public"),
}


@pytest.fixture
def configure(public, private, start, home, env, tmp_path):
    places = {
        "url": private.url,
        "root": private.root,
        "public": public.url,
        "empty": start(Index()).url,
        "folder": (tmp_path / "private").as_posix(),
    }

    def configure(file, variables):
        if "default = true" not in file:
            variables = {"UV_DEFAULT_INDEX": public.url} | variables
        write(home, {".config/uv/uv.toml": file.format(**places)})
        env(PIP_INDEX_URL=None, **{key: v.format(**places) for key, v in variables.items()})

    return configure


@pytest.mark.parametrize("case", CASES)
def test_settings_lead_to_the_wheel_that_uv_takes(configure, case):
    file, variables, owner = CASES[case]
    configure(file, variables)
    assert (by_hunkwise(), by_uv()) == (owner, owner)


@pytest.mark.parametrize("case", LOGINS)
def test_credentials_are_found_as_by_uv(configure, public, private, case):
    file, variables, owner = LOGINS[case]
    private.private = True
    configure(file, variables)
    assert (by_hunkwise(), by_uv()) == (owner, owner)
    assert not any(public.authorizations)


def test_the_working_folders_settings_are_not_read(private):
    table = NAMED.format(url=private.url)
    project = table.replace("[[index]]", "[[tool.uv.index]]")
    write(Path(), {"uv.toml": table, "pyproject.toml": project})
    assert (by_hunkwise(), by_uv()) == ("public", "private")
