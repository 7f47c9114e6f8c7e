"""Proxies, certificates and credentials."""

import os
import sys

import pytest

from hunkwise.sources.files import SourceError
from support.builders import write
from support.fetchers import NAME, by_hunkwise, by_pip, by_uv, fetch, wheel_of
from support.index import PASSWORD, Index, Proxy, make_certificate


@pytest.fixture
def secure(start, home, env, tmp_path):
    """The main index, with a certificate of its own in `~/ca.pem`."""
    index = start(Index([wheel_of("secure", tmp_path)], make_certificate(home / "ca.pem")))
    env(PIP_INDEX_URL=index.url, NO_PROXY="127.0.0.1", PIP_RETRIES=0)
    return index


@pytest.fixture
def proxy(start, private):
    """Leads to the private index, so the wheel shows whether the proxy was used."""
    return start(Proxy(private))


@pytest.mark.parametrize(
    ("variables", "owner"),
    [
        ({"PIP_PROXY": "{url}"}, "private"),
        ({"PIP_PROXY": "{url}", "NO_PROXY": "127.0.0.1"}, "private"),
        ({"HTTP_PROXY": "{url}", "PIP_TRUSTED_HOST": "127.0.0.1"}, "private"),
        ({"HTTP_PROXY": "{url}", "NO_PROXY": "127.0.0.0/8"}, "public"),
    ],
)
def test_a_proxy_is_used_as_by_pip(proxy, env, variables, owner):
    env(**{name: value.format(url=proxy.url) for name, value in variables.items()})
    assert (by_hunkwise(), by_pip()) == (owner, owner)


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
@pytest.mark.parametrize(("bypassed", "owner"), [(None, "private"), ("127.0.0.1", "public")])
def test_a_socks_proxy_is_used_as_by_uv(proxy, env, scheme, bypassed, owner):
    env(ALL_PROXY=f"{scheme}://{proxy.host}", NO_PROXY=bypassed)
    assert (by_hunkwise(), by_uv()) == (owner, owner)


@pytest.mark.parametrize("scheme", ["socks4", "socks5", "http"])
def test_a_proxy_that_cannot_be_used_is_a_clear_error(public, private, env, scheme):
    private.go_down()
    env(ALL_PROXY=f"{scheme}://me:{PASSWORD}@{private.host}")
    with pytest.raises(SourceError, match="proxy") as caught:
        fetch()
    assert PASSWORD not in str(caught.value)
    env(NO_PROXY=public.host)
    assert by_hunkwise() == "public"


def test_a_socks_proxy_that_speaks_something_else_is_a_clear_error(proxy, env):
    proxy.finish_request = lambda client, _: (client.recv(99), client.sendall(b"HTTP/1.1 400\r\n"))
    env(ALL_PROXY=f"socks5://{proxy.host}")
    with pytest.raises(SourceError, match="proxy"):
        fetch()


@pytest.mark.parametrize(
    ("variables", "owner"),
    [
        ({}, None),
        ({"PIP_CERT": "~/ca.pem"}, "secure"),
        ({"PIP_CERT": "~/absent.pem"}, None),
        ({"PIP_TRUSTED_HOST": "127.0.0.1"}, "secure"),
        ({"PIP_TRUSTED_HOST": "127.0.0.1:1"}, None),
    ],
)
def test_certificates_are_trusted_as_by_pip(secure, env, variables, owner):
    env(**variables)
    assert (by_hunkwise(), by_pip()) == (owner, owner)


def test_a_trusted_host_is_still_reached_through_the_proxy(secure, start, env):
    proxy = start(Proxy(secure))
    env(HTTPS_PROXY=proxy.url, NO_PROXY=None, PIP_TRUSTED_HOST=secure.host)
    assert by_hunkwise() == "secure"
    assert proxy.requests[0].startswith(b"CONNECT")


def test_a_client_certificate_is_sent(start, home, env, tmp_path):
    certificates = [make_certificate(home / name) for name in ("ca.pem", "me.pem")]
    index = start(Index([wheel_of("secure", tmp_path)], *certificates))
    env(PIP_INDEX_URL=index.url, NO_PROXY="127.0.0.1", SSL_CERT_FILE=certificates[0])
    assert by_hunkwise() is None
    env(PIP_CLIENT_CERT="~/me.pem")
    assert by_hunkwise() == "secure"


@pytest.mark.parametrize("way", ["link", "redirect"])
def test_credentials_stay_with_their_host(public, private, env, way):
    public.private, private.files = True, public.files
    if way == "link":
        public.link_prefix = f"{private.root}/files/"
    else:
        public.redirects = {f"/files/{NAME}": f"{private.root}/files/{NAME}"}
    env(PIP_INDEX_URL=public.url_with_password)
    assert by_hunkwise() == "public"
    assert private.authorizations == [None]


def test_netrc_is_read(public, home):
    public.private = True
    write(home, {".netrc": f"machine 127.0.0.1 login me password {PASSWORD}\n"})
    assert (by_hunkwise(), by_pip()) == ("public", "public")


def test_keyring_is_asked_after_a_401(public, home, env, monkeypatch):
    public.private = True
    write(home, {"keyring": f"#!/bin/sh\necho me; echo {PASSWORD}\n"})
    (home / "keyring").chmod(0o755)
    monkeypatch.setitem(sys.modules, "keyring", None)
    env(PATH=f"{home}{os.pathsep}{os.environ['PATH']}")
    assert by_hunkwise() == "public"
    assert public.authorizations[0] is None
