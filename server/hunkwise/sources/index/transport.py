"""Sends each request, redirected or not, with the proxy, certificates and credentials for it."""

from __future__ import annotations

import base64
import socket
import ssl
import threading
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakSet

import httpx2

from hunkwise.sources.files import SourceError, reason
from hunkwise.sources.index.configuration import IndexSettings
from hunkwise.sources.index.credentials import credentials_to_try
from hunkwise.sources.index.options import Source, absolute_path
from hunkwise.wording import escape_unprintable

_PORTS = {"http": 80, "https": 443}
_LOOPBACK = "localhost,127.0.0.0/8,::1"


class Transport(httpx2.BaseTransport):
    """Picks the route and the credentials anew for each URL."""

    def __init__(self, settings: IndexSettings, source: Source) -> None:
        self._settings = settings
        self._sources = [source, *settings.indexes, *settings.find_links]
        self._routes: dict[tuple[str | None, bool], httpx2.HTTPTransport] = {}
        self._sockets: WeakSet[socket.socket] = WeakSet()
        self._lock = threading.Lock()
        self._is_hung_up = False
        self.answered = False
        """Whether anything has come back, if only a redirect."""

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        request.extensions["trace"] = self._note_socket
        if "Authorization" in request.headers:
            return self._send(request, None)
        attempts = credentials_to_try(request.url, self._sources)
        response = self._send(request, next(attempts))
        if response.status_code == 401 and (stored := next(attempts, None)):
            response.close()
            return self._send(request, stored)
        return response

    def _send(self, request: httpx2.Request, login: tuple[str, str] | None) -> httpx2.Response:
        if login:
            # On a copy, so that a redirect does not inherit it.
            request = httpx2.Request(
                request.method, request.url, headers=request.headers, extensions=request.extensions
            )
            token = base64.b64encode(":".join(login).encode(errors="surrogateescape")).decode()
            request.headers["Authorization"] = f"Basic {token}"
        proxy = proxy_for(request.url, self._settings.proxies)
        trusted = _is_trusted(request.url, self._settings.trusted_hosts)
        key = proxy, request.url.scheme == "https" and not trusted
        with self._lock:
            if key not in self._routes:
                self._routes[key] = self._route(*key)
        try:
            response = self._routes[key].handle_request(request)
        except httpx2.HTTPError:
            raise
        except Exception as error:
            # The SOCKS library's own errors come through untranslated.
            if proxy and proxy.lower().startswith("socks"):
                raise httpx2.ProxyError("not a SOCKS 5 proxy") from error
            raise
        self.answered = True
        return response

    def _route(self, proxy: str | None, verify: bool) -> httpx2.HTTPTransport:
        context = _tls_context(self._settings, verify)
        try:
            via = httpx2.Proxy(proxy) if proxy else None
            if via and via.url.scheme == "https":
                via.ssl_context = _tls_context(self._settings, verify=True)
            return httpx2.HTTPTransport(verify=context, proxy=via)
        except ImportError:
            raise SourceError("a SOCKS proxy needs the socksio package; install it") from None
        except (ValueError, httpx2.InvalidURL):
            raise SourceError(
                "the proxy is not an http, https, socks5 or socks5h URL; correct it, or add the "
                "index to NO_PROXY"
            ) from None

    def _note_socket(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith((".connect_tcp.complete", ".start_tls.complete")):
            with self._lock:
                self._sockets.add(details["return_value"].get_extra_info("socket"))
            if self._is_hung_up:
                self.hang_up()

    def hang_up(self) -> None:
        """Wake every thread that waits for a server. Closing its connection would not."""
        with self._lock:
            self._is_hung_up = True
            for each in self._sockets:
                with suppress(OSError):
                    # Not a TLS socket's own method, which pulls the session from under a reader.
                    socket.socket.shutdown(each, socket.SHUT_RDWR)

    def close(self) -> None:
        for route in list(self._routes.values()):
            route.close()


def proxy_for(url: httpx2.URL, proxies: dict[str, str]) -> str | None:
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or _is_listed(url, proxies.get("no", "")):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def is_secure(url: httpx2.URL, trusted_hosts: Sequence[str]) -> bool:
    """Tell whether pip would read an index there."""
    return url.scheme == "https" or _is_listed(url, _LOOPBACK) or _is_trusted(url, trusted_hosts)


def _is_listed(url: httpx2.URL, hosts: str) -> bool:
    """Match a list like NO_PROXY's, of domains, addresses and networks."""
    names = (f".{url.host}", f".{url.host}:{url.port or _PORTS.get(url.scheme)}")
    for entry in hosts.lower().replace(",", " ").split():
        try:
            if ip_address(url.host) in ip_network(entry.strip("[]"), strict=False):
                return True
        except ValueError:
            if entry == "*" or any(name.endswith(f".{entry.lstrip('*.')}") for name in names):
                return True
    return False


def _is_trusted(url: httpx2.URL, trusted_hosts: Sequence[str]) -> bool:
    for entry in trusted_hosts:
        try:
            trusted = urlsplit(entry if "://" in entry else f"//{entry}")
            if (
                trusted.hostname in ("*", url.host)
                and trusted.scheme in ("", url.scheme)
                and trusted.port in (None, url.port or _PORTS.get(url.scheme))
            ):
                return True
        except ValueError:
            continue
    return False


def _tls_context(settings: IndexSettings, verify: bool) -> ssl.SSLContext:
    authorities = settings.certificates if verify else []
    if authorities:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    else:
        context = httpx2.create_ssl_context(verify=verify, trust_env=False)
    try:
        for name in authorities:
            path = absolute_path(name, f"the certificate {escape_unprintable(name)}")
            context.load_verify_locations(*((None, path) if path.is_dir() else (path, None)))
        if name := settings.client_certificate or "":
            path = absolute_path(name, f"the certificate {escape_unprintable(name)}")
            # With no password given, OpenSSL would ask for one on the terminal.
            context.load_cert_chain(path, password="")
    except OSError as error:
        raise SourceError(
            f"cannot load the certificate {escape_unprintable(name)}: {reason(error)}"
        ) from None
    return context
