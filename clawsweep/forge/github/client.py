"""The client for GitHub's API. A path that does not start with `/` is below the repository's."""

import json
import logging
import os
import re
import time
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import Any

import httpx2

from clawsweep import __version__
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.forge.base import ForgeError
from clawsweep.forge.github.backoff import MAX_ATTEMPTS, is_throttled, wait_after
from clawsweep.forge.github.etags import KnownPages, Page

Json = dict[str, Any]
PAGE_SIZE = 100
ACTIONS_LOGIN = "github-actions[bot]"
_REPOSITORY = re.compile(r"[A-Za-z0-9][\w-]*/(?!\.\.?\Z)[\w.-]+", re.ASCII)
_HINTS = {
    301: "It was renamed or transferred: use its new name.",
    401: "Check GITHUB_TOKEN.",
    403: "Check the token's permissions.",
    404: "Check the name, and that the token can see the repository.",
}
log = logging.getLogger(__name__)


class GitHubError(ForgeError):
    def __init__(self, message: str, http_status: int = 0, hint: str = "") -> None:
        super().__init__(message, http_status, hint or _HINTS.get(http_status, ""), "github")


class Unavailable(GitHubError):
    """GitHub throttled or failed every attempt. That says nothing about the item that was asked for."""

    def is_refusal(self, *statuses: int) -> bool:
        return False  # throttling also comes as 403 and 422


def check_repository(name: str) -> str:
    if not _REPOSITORY.fullmatch(name):
        raise ClawsweepError(f"not a repository name: {name}", Exit.USAGE, "Write it as owner/name.")
    return name


class GitHub:
    """A client for one repository. It refuses writes unless `writable`, and tells `heartbeat` of long waits."""

    def __init__(
        self,
        repo: str,
        token: str | None,
        *,
        api: str | None = None,
        writable: bool = False,
        login: str | None = None,
        attempts: int = MAX_ATTEMPTS,
        heartbeat: Callable[[float], None] | None = None,
    ) -> None:
        self.repo = check_repository(repo)
        self.writable = writable
        self.heartbeat = heartbeat
        self._named_login = login or os.environ.get("CLAWSWEEPER_BOT_LOGIN")
        self._attempts = attempts
        self._next_heartbeat = 0.0
        self._known = KnownPages()
        self._api = _api_address(api or os.environ.get("GITHUB_API_URL") or "https://api.github.com")
        if token is not None and not re.fullmatch(r"[!-~]+", token := token.strip()):
            raise ClawsweepError("GITHUB_TOKEN is empty or holds characters that no token has", Exit.USAGE)
        headers = {
            "Accept": "application/vnd.github+json",
            "User-Agent": f"clawsweep/{__version__}",
            "X-GitHub-Api-Version": "2022-11-28",
        } | ({"Authorization": f"Bearer {token}"} if token else {})
        # No redirect is followed: a transferred issue's leads into another repository.
        self._http = httpx2.Client(headers=headers, timeout=60, follow_redirects=False)

    @cached_property
    def person(self) -> str | None:
        """Returns the account behind a personal token. None for the token of an App or a workflow."""
        try:
            return str(self.get("/user")["login"])
        except GitHubError as error:
            if not error.is_refusal(403):
                raise
        return None

    @property
    def login(self) -> str:
        """Returns the name under which our writes appear."""
        return self._named_login or self.person or ACTIONS_LOGIN

    def get(self, path: str, **query: str | int) -> Any:
        return self._read(self._url(path, query)).content

    def find(self, path: str, **query: str | int) -> Any:
        """Returns the item, or None if it is missing, deleted or moved away."""
        try:
            return self.get(path, **query)
        except GitHubError as error:
            if error.http_status not in (301, 404, 410):
                raise
        return None

    def pages(self, path: str, *, key: str = "", max_pages: int | None = None, **query: str | int) -> Iterator[Json]:
        """Yields every entry of a list, which may be under a `key`. More pages than `max_pages` are an error."""
        url, seen = self._url(path, {"per_page": PAGE_SIZE, **query}), set()
        for page in count(1):
            seen.add(url)
            content, following, _ = self._read(url)
            yield from content[key] if key else content
            if not following:
                return
            if page == max_pages:
                message = f"the list of {path} has more than {max_pages} pages"
                raise ClawsweepError(message, hint="Raise --max-pages.", code="too-many-pages")
            url = _next_page(url, following, seen)

    def post(
        self,
        path: str,
        body: Mapping[str, Any],
        *,
        already: Callable[[], Any] | None = None,
        recheck: Callable[[], object] | None = None,
    ) -> Any:
        """Creates an item. A failed POST may have taken effect, so it is resent only if `already` finds nothing."""
        return self._write("POST", path, body, already, recheck)

    def patch(self, path: str, body: Mapping[str, Any], *, recheck: Callable[[], None] | None = None) -> Any:
        """Updates an item. `recheck` runs after each wait, and raises if the reason for the update has passed."""
        return self._write("PATCH", path, body, lambda: None, recheck)

    def delete(self, path: str) -> None:
        """Deletes an item. One that is gone already counts as deleted."""
        try:
            self._write("DELETE", path, None, lambda: None)
        except GitHubError as error:
            if error.http_status != 404:
                raise

    def graphql(self, query: str, **variables: object) -> Json:
        """Returns the data of a query, or of a mutation that is safe to repeat."""
        if not self.writable:
            raise GitHubError("refused a GraphQL request: this run only reads")
        url = f"{self._api.removesuffix('/v3')}/graphql"
        request = self._http.build_request("POST", url, json={"query": query, "variables": variables})
        answer = _parse(self._send(request, lambda: None).text)
        if errors := answer.get("errors"):
            forbidden = errors[0].get("type") in ("FORBIDDEN", "INSUFFICIENT_SCOPES")
            raise GitHubError(f"GitHub refused a GraphQL request: {errors[0].get('message')}", 403 * forbidden)
        data: Json = answer["data"]
        return data

    def _url(self, path: str, query: Mapping[str, str | int]) -> httpx2.URL:
        full = path if path.startswith("/") else f"/repos/{self.repo}/{path}".rstrip("/")
        return httpx2.URL(self._api + full, params=query or None)

    def _read(self, url: httpx2.URL) -> Page:
        known = self._known.get(str(url))
        headers = {"If-None-Match": known.etag} if known and known.etag else {}
        response = self._send(self._http.build_request("GET", url, headers=headers), lambda: None)
        if known and response.status_code == 304:
            return known
        page = Page(_parse(response.text), response.links.get("next", {}).get("url"), response.headers.get("etag"))
        # An ETag covers the body alone, so it would hide that a full last page has gained a successor.
        if page.following or not (isinstance(page.content, list) and len(page.content) >= PAGE_SIZE):
            self._known.put(str(url), page)
        return page

    def _write(
        self,
        method: str,
        path: str,
        body: Mapping[str, Any] | None,
        already: Callable[[], Any] | None,
        recheck: Callable[[], object] | None = None,
    ) -> Any:
        if not self.writable:
            raise GitHubError(f"refused to {method} {path}: this run only reads")
        request = self._http.build_request(method, self._url(path, {}), json=body)
        return _parse(self._send(request, already, recheck).text or "null")

    def _send(
        self, request: httpx2.Request, already: Callable[[], Any] | None, recheck: Callable[[], object] | None = None
    ) -> httpx2.Response:
        what = f"{request.method} {request.url.path}"
        for attempt in count(1):
            response, cause, in_doubt = self._try(request)
            status = response.status_code if response is not None else 0
            if response is not None and not in_doubt and not is_throttled(response):
                if response.is_success or status == 304:
                    return response
                raise GitHubError(f"GitHub refused {what}: {cause}", status)
            if attempt == self._attempts or (in_doubt and already is None):
                break
            self._wait(wait_after(attempt, response), f"{what}: {cause}")
            if recheck:
                recheck()
            if in_doubt and already and (found := already()) is not None:
                return httpx2.Response(200, json=found)
        raise Unavailable(f"GitHub did not answer {what}: {cause}", status, "Run it again later to go on from here.")

    def _try(self, request: httpx2.Request) -> tuple[httpx2.Response | None, str, bool]:
        """Returns the answer, what went wrong, and whether a failed request may have taken effect."""
        try:
            response = self._http.send(request)
        except httpx2.RequestError as error:
            never_sent = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
            return None, str(error) or type(error).__name__, not never_sent
        cause = "" if response.is_success else f"{response.status_code} {response.text[:300]}"
        return response, cause, response.is_server_error

    def _wait(self, seconds: float, cause: str) -> None:
        log.warning("%s; trying again in %d s", cause, seconds)
        if self.heartbeat and seconds >= 60 and time.monotonic() >= self._next_heartbeat:
            self._next_heartbeat = time.monotonic() + 120
            self.heartbeat(seconds)
        time.sleep(seconds)


def _api_address(given: str) -> str:
    address = given.strip().rstrip("/")
    with suppress(httpx2.InvalidURL, ValueError):
        if re.fullmatch(r"https?://[^\s/@]+(/\S*)?", address) and httpx2.URL(address).host.encode("idna"):
            return address
    raise ClawsweepError("GITHUB_API_URL is not an http or https address", Exit.USAGE)


def _next_page(url: httpx2.URL, link: str, seen: Container[httpx2.URL]) -> httpx2.URL:
    try:
        following = url.join(link)
    except (httpx2.InvalidURL, ValueError) as error:
        raise GitHubError(f"the next page of {url.path} has no proper address") from error
    if (following.scheme, following.netloc) != (url.scheme, url.netloc):
        raise GitHubError(f"the next page of {url.path} is on another host, which gets no token from us")
    if following in seen:
        raise GitHubError(f"the pages of {url.path} lead in a circle")
    return following


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise GitHubError("GitHub's answer is not JSON", hint="Check GITHUB_API_URL.") from error
