"""Makes requests for one source, tries again where that may help, and explains failures."""

from __future__ import annotations

import logging
import ssl
import threading
from collections.abc import Callable
from typing import TypeVar

import httpx2

from hunkwise import __version__
from hunkwise.sources.files import SourceError
from hunkwise.sources.index.configuration import IndexSettings
from hunkwise.sources.index.errors import BadStatus, Stopped, Unreachable
from hunkwise.sources.index.options import Source, describe, read_number
from hunkwise.sources.index.transport import Transport, is_secure, proxy_for

_Result = TypeVar("_Result")
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 5.0

# Their messages hold whole URLs, in which a token may be any part.
for _name in ("unearth", "httpx2", "httpcore2"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


class Client:
    """Asks one source over HTTP, from any number of threads."""

    def __init__(self, settings: IndexSettings, source: Source, stopped: threading.Event) -> None:
        self._settings, self._source, self._stopped = settings, source, stopped
        self._transport = Transport(settings, source)
        self._http = httpx2.Client(
            transport=self._transport,
            timeout=settings.timeout,
            follow_redirects=True,
            trust_env=False,
            headers={"User-Agent": f"hunkwise/{__version__}"},
        )

    def close(self) -> None:
        self._http.close()

    def hang_up(self) -> None:
        self._transport.hang_up()

    def get(
        self, url: str, headers: dict[str, str], read: Callable[[httpx2.Response], _Result]
    ) -> _Result:
        """Have `read` take in a 200 answer. It starts over if the connection breaks."""
        if self._settings.offline:
            raise Unreachable("uv's offline setting is on")
        attempt = 0
        while not self._stopped.is_set():
            pause, is_last = _FIRST_PAUSE * 2**attempt, attempt >= self._settings.retries
            try:
                self._check_origin()
                with self._http.stream("GET", url, headers=headers) as response:
                    status = response.status_code
                    if status == 200:
                        return read(response)
                    is_passing = status in (408, 429) or status >= 500
                    if is_last or not is_passing or status in self._source.absent_statuses:
                        raise BadStatus(status, describe(str(response.url)))
                    pause = max(pause, read_number(response.headers.get("Retry-After")) or 0)
            except httpx2.RequestError as error:
                failure, may_pass = self._explain(error, has_retried=attempt > 0)
                if is_last or not may_pass:
                    raise failure from None
            except (httpx2.InvalidURL, UnicodeError):
                raise SourceError(f"{self._source} leads to a URL that is not valid") from None
            self._stopped.wait(min(pause, _LONGEST_PAUSE))
            attempt += 1
        raise Stopped

    def _check_origin(self) -> None:
        source = self._source
        if source.is_local or source.allows_http:
            return
        if not is_secure(httpx2.URL(source.url), self._settings.trusted_hosts):
            raise SourceError(f"{source} is plain HTTP, and not in pip's trusted-host")

    def _explain(self, error: httpx2.RequestError, has_retried: bool) -> tuple[SourceError, bool]:
        """Say what went wrong, and whether another try may help. Its own text may hold a URL."""
        host = describe(str(error.request.url))
        if proxy := proxy_for(error.request.url, self._settings.proxies):
            host += f" through the proxy {describe(proxy)}"
        if isinstance(tls_error := _tls_cause(error), ssl.SSLCertVerificationError):
            message = f"the certificate of {host} is not trusted; set pip's cert option"
            return SourceError(message), False
        if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
            if tls_error:
                return SourceError(f"cannot set up TLS with {host}"), True
            message = f"cannot connect to {host}"
            if has_retried or self._transport.answered:
                return SourceError(message), True
            return Unreachable(f"{message} (are you offline?)"), False
        if isinstance(error, httpx2.ProxyError):
            return SourceError(f"no connection to {host} was granted; check the proxy"), False
        if isinstance(error, httpx2.TimeoutException):
            return SourceError(f"{host} did not answer in time"), True
        if isinstance(error, httpx2.NetworkError | httpx2.RemoteProtocolError):
            return SourceError(f"the connection to {host} broke off; try again"), True
        return SourceError(f"{host} sent an answer that cannot be used"), False


def _tls_cause(error: BaseException | None) -> ssl.SSLError | None:
    while error and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    return error if isinstance(error, ssl.SSLError) else None
