"""Downloads a wheel into the cache. Nothing else in Hunkwise uses the network."""

from __future__ import annotations

import hashlib
import logging
import re
import ssl
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

import httpx2
from packaging.utils import InvalidName, canonicalize_name
from unearth import Link, PackageFinder, collector
from unearth.auth import MultiDomainBasicAuth
from unearth.fetchers import Fetcher, PyPIClient

from hunkwise.lazy import regex
from hunkwise.settings import Limits
from hunkwise.sources import dirs, disk
from hunkwise.sources.artifact_spec import ArtifactSpec, best_for_this_machine
from hunkwise.sources.files import Progress, SourceError, TooLarge, reason
from hunkwise.sources.index.configuration import IndexSettings, read_index_settings
from hunkwise.wording import clip, escape_unprintable

_SAFE_NAME = regex(r"\w[\w.+!-]*")
_HASHES = ("sha512", "sha384", "sha256", "sha224", "sha1", "md5")
_FAILURES = (httpx2.HTTPError, httpx2.InvalidURL, collector.LinkCollectError, OSError, ValueError)

# Their messages hold whole URLs, in which a token may be any part.
for _name in ("unearth", "httpx2", "httpcore2"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


def download(wanted: ArtifactSpec, limits: Limits, progress: Progress) -> Path:
    """Ask each source in turn. A yanked release is taken, since its version is pinned."""
    try:
        project = canonicalize_name(wanted.name, validate=True)
    except InvalidName:
        raise SourceError(
            f"{escape_unprintable(clip(wanted.name))} is not a project name"
        ) from None
    settings = read_index_settings()
    progress(f"Looking for {wanted}", 0, 0)
    failures = []
    with _client(settings) as client:
        for source in _sources(settings, project):
            try:
                links = _wheels_at(cast(Fetcher, client), source, wanted)
            except _FAILURES as error:
                failures.append(_explain(error, source))
                continue
            if links:
                return _save(client, links[best_for_this_machine(links)], limits, progress)
    if failure := next(filter(None, failures), None):
        raise SourceError(f"cannot fetch {wanted}: {failure}")
    where = "index use is turned off" if settings.no_index else "not found on the index"
    raise SourceError(f"cannot fetch a wheel of {wanted}: {where}")


def _client(settings: IndexSettings) -> PyPIClient:
    verify: ssl.SSLContext | bool = True
    try:
        if settings.certificate or settings.client_certificate:
            is_folder = bool(settings.certificate and Path(settings.certificate).is_dir())
            verify = ssl.create_default_context(
                cafile=None if is_folder else settings.certificate,
                capath=settings.certificate if is_folder else None,
            )
            if settings.client_certificate:
                verify.load_cert_chain(settings.client_certificate)
    except OSError as error:
        raise SourceError(f"cannot load the index's certificates: {reason(error)}") from None
    client = PyPIClient(
        trusted_hosts=settings.trusted_hosts,
        verify=verify,
        timeout=settings.timeout,
        follow_redirects=True,
    )
    client.auth = MultiDomainBasicAuth(prompting=False, index_urls=_indexes(settings))
    return client


def _indexes(settings: IndexSettings) -> list[str]:
    """Extra indexes come first, as in uv, so that a public project cannot pose as a private one."""
    default = settings.index_url or PackageFinder().sources[0]["url"]
    return [] if settings.no_index else [*settings.extra_indexes, default]


def _sources(settings: IndexSettings, project: str) -> Iterator[Link]:
    pages = [f"{index.rstrip('/')}/{project}/" for index in _indexes(settings)]
    for place in (*pages, *settings.find_links):
        yield Link(place) if "://" in place else Link.from_path(Path(place).expanduser().absolute())


def _wheels_at(client: Fetcher, source: Link, wanted: ArtifactSpec) -> dict[str, Link]:
    links: Iterable[Link]
    if source.is_file:
        links = collector.collect_links_from_location(client, source, expand=True)
    elif not collector.is_secure_origin(client, source):
        raise collector.LinkCollectError("it is plain HTTP, and not a trusted host")
    else:
        page = collector.fetch_page(client, source)
        is_json = "json" in page.content_type.lower()
        links = collector.parse_json_response(page) if is_json else collector.parse_html_page(page)
    return {
        link.filename: link
        for link in links
        if _SAFE_NAME.fullmatch(link.filename)
        and wanted.matches(link.filename)
        and (source.is_file or not link.is_file)
    }


def _explain(error: Exception, link: Link) -> str | None:
    """What went wrong, naming only the host. None when the source simply lacks the project."""
    host = escape_unprintable(link.parsed.hostname or "the local index")
    if isinstance(error, httpx2.TimeoutException):
        return f"{host} did not answer in time; are you offline?"
    if isinstance(error, httpx2.ConnectError | httpx2.ProxyError):
        if "CERTIFICATE" in str(error):
            return f"the certificate of {host} is not trusted; set pip's cert option"
        return f"cannot connect to {host}; are you offline?"
    if isinstance(error, httpx2.TransportError):
        return f"the connection to {host} broke off; try again"
    if not isinstance(error, collector.LinkCollectError):
        return f"{host} sent an answer that cannot be read"
    status = re.search(r"Error\((\d+)\)", str(error))
    return (
        _explain_status(int(status[1]), host)
        if status
        else f"{host}: {escape_unprintable(str(error))}"
    )


def _explain_status(status: int, host: str) -> str | None:
    if status in (401, 403):
        return f"{host} refused access (HTTP {status}); check your credentials for it"
    return None if status == 404 else f"{host} answered HTTP {status}"


def _save(client: PyPIClient, link: Link, limits: Limits, progress: Progress) -> Path:
    target = dirs.wheel_cache() / link.filename
    promised = {name: values[0] for name, values in (link.hash_option or {}).items()}
    algorithm = next((name for name in _HASHES if name in promised), "sha256")
    hasher = hashlib.new(algorithm)
    try:
        if target.exists():
            with target.open("rb") as cached:
                if hashlib.file_digest(cached, algorithm).hexdigest() == promised.get(algorithm):
                    return target
        with disk.replacing(target) as stream:
            for chunk in _chunks(client, link, limits, progress):
                hasher.update(chunk)
                stream.write(chunk)
            if promised.get(algorithm, hasher.hexdigest()).lower() != hasher.hexdigest():
                raise SourceError(
                    f"{link.filename} has {algorithm} hash {hasher.hexdigest()}, but the index "
                    f"says {escape_unprintable(clip(promised[algorithm], 128))}; the download was "
                    "discarded"
                )
    except OSError as error:
        raise SourceError(f"cannot write to {target.parent}: {reason(error)}") from None
    return target


def _chunks(client: PyPIClient, link: Link, limits: Limits, progress: Progress) -> Iterator[bytes]:
    try:
        with client.get_stream(link.normalized, headers={"Accept-Encoding": "identity"}) as answer:
            if answer.status_code != 200:
                cause = _explain_status(answer.status_code, link.parsed.hostname or "the index")
                raise SourceError(f"cannot fetch {link.filename}: {cause or 'not found'}")
            done, total = 0, int(answer.headers.get("Content-Length", 0))
            for chunk in answer.iter_bytes(1 << 16):
                done += len(chunk)
                if done > limits.expanded_size:
                    raise TooLarge("The download is", done, limits.expanded_size, "expanded-size")
                progress(f"Downloading {link.filename}", done, total)
                yield chunk
    except _FAILURES as error:
        raise SourceError(f"cannot fetch {link.filename}: {_explain(error, link)}") from None
