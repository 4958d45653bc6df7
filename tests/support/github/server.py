"""What all endpoints share: the token, paging, ETags, scripted faults and the request log."""

import hashlib
import json
import re
import threading
import traceback
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.support.github import openapi

ROUTES = {}


def route(method, template, status=200, documented=True):
    """Registers `handler(fake, request, **path_parameters)` under a path as GitHub's description spells it.

    A list that a GET handler returns is paged. Number and id parameters arrive as integers; `owner` and `repo` are
    checked and left out. Raise Refusal for an error.
    """

    def register(handler):
        pattern = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", re.sub(r"\{(\w+_(?:number|id))\}", r"(?P<\1>\\d+)", template))
        ROUTES[method, template] = (re.compile(pattern), handler, status, documented)
        return handler

    return register


class Refusal(Exception):
    def __init__(self, status, message, headers=None):
        self.status, self.message, self.headers = status, message, headers or {}


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict  # names in lower case
    body: object
    status: int = 0

    def __str__(self):
        return f"{self.method} {self.path}"


@dataclass
class Hook:
    pattern: str
    action: object
    after: bool
    times: int


@dataclass
class Server:
    repo: str = "acme/widgets"
    token: str = "a-token-for-tests"
    validate: bool = True
    requests: list = field(default_factory=list)
    violations: list = field(default_factory=list)
    hooks: list = field(default_factory=list)
    link_base: str = ""  # where `Link` headers point, if not here

    def __enter__(self):
        self._lock = threading.RLock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.fake = self
        self._http.handle_error = lambda *_: None  # a killed client
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    @property
    def writes(self):
        return [request for request in self.requests if request.method != "GET"]

    def on(self, pattern, action, *, after=False, times=1):
        """Calls `action(request)` before or after requests whose "METHOD /path" matches. It may raise Refusal."""
        self.hooks.append(Hook(pattern, action, after, times))

    def fail(self, pattern, status=502, *, after=False, times=1, message="Server Error", headers=None):
        """With `after`, the request takes effect all the same. By default the client is told not to wait."""

        def refuse(_):
            raise Refusal(status, message, headers if headers is not None else {"Retry-After": "0"} if brief else {})

        brief = status >= 500 or status == 429
        self.on(pattern, refuse, after=after, times=times)

    def throttle(self, pattern, *, times=1, wait=0):
        message = "You have exceeded a secondary rate limit."
        self.fail(pattern, 403, times=times, message=message, headers={"Retry-After": str(wait)})

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            try:
                self._run_hooks(request, after=False)
                status, headers, answer = self._dispatch(request)
                self._run_hooks(request, after=True)
            except Refusal as refusal:
                status, headers, answer = refusal.status, refusal.headers, {"message": refusal.message}
            except Exception:
                self.violations.append(traceback.format_exc())
                status, headers, answer = 400, {}, {"message": "the fake failed"}
        content = b"" if answer is None else json.dumps(answer).encode()
        if request.method == "GET" and status == 200:
            headers["ETag"] = f'W/"{hashlib.sha1(content).hexdigest()}"'
            if request.headers.get("if-none-match") == headers["ETag"]:
                status, headers, content = 304, {}, b""
        request.status = status
        return status, headers, content

    def _run_hooks(self, request, after):
        for hook in self.hooks:
            if hook.times and hook.after == after and re.search(hook.pattern, str(request)):
                hook.times -= 1
                hook.action(request)

    def _dispatch(self, request):
        for (method, template), (pattern, handler, status, documented) in ROUTES.items():
            if method == request.method and (found := pattern.fullmatch(request.path)):
                answer, headers = handler(self, request, **self._arguments(request, found, documented)), {}
                if method == "GET" and isinstance(answer, list):
                    answer, headers = self._page(request, answer)
                if documented and self.validate:
                    self.violations += [
                        f"{request}: {it}" for it in openapi.problems(template, request, status, answer)
                    ]
                return status, headers, answer
        self.violations.append(f"{request}: the fake has no such route")
        raise Refusal(404, "Not Found")

    def _arguments(self, request, found, needs_token):
        if needs_token and request.headers.get("authorization", "").split()[-1:] != [self.token]:
            raise Refusal(401, "Bad credentials")
        given = found.groupdict()
        if "repo" in given and f"{given.pop('owner')}/{given.pop('repo')}".lower() != self.repo.lower():
            raise Refusal(404, "Not Found")
        return {name: int(it) if name.endswith(("_number", "_id")) else unquote(it) for name, it in given.items()}

    def _page(self, request, entries):
        size, page = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
        following = f"{self.link_base or self.url}{request.path}?{urlencode(request.query | {'page': page + 1})}"
        headers = {"Link": f'<{following}>; rel="next"'} if page * size < len(entries) else {}
        return entries[(page - 1) * size : page * size], headers


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), headers, body)
        status, headers, content = self.server.fake.answer(request)
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def log_message(self, *_):
        pass
