"""`demdx serve`. It answers on loopback, to whoever has the link, and stores nothing."""

import contextlib
import hmac
import secrets
import threading
from collections.abc import Sequence
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl

from demdx.errors import InputError
from demdx.prediction.batch import Batch
from demdx.prediction.predict import open_models
from demdx.web.form import LivePage

LOOPBACK = "127.0.0.1"
HOSTS = (LOOPBACK, "localhost")  # At any port, since a tunnel may end at another.
LARGEST_FORM = 1_000_000  # bytes
SCRIPT = Path(__file__).with_name("live.js").read_text("utf-8")
HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self';"
    " style-src 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none';"
    " frame-ancestors 'none'",
}


def serve(models: Sequence[Path], predictions: Path | None = None, port: int = 0) -> None:
    page = LivePage(open_models(models), Batch.read(predictions) if predictions else None)
    with Server(page, port) as server, contextlib.suppress(KeyboardInterrupt):
        print(f"Open {server.link}\nKeep the link to yourself. Ctrl-C stops it.", flush=True)
        server.serve_forever()


class Server(ThreadingTCPServer):
    """The token stays in the link. A cookie would go to other users' ports on this host too."""

    allow_reuse_address = daemon_threads = True

    def __init__(self, page: LivePage, port: int = 0) -> None:
        self.page, self.token, self.turn = page, secrets.token_urlsafe(24), threading.Lock()
        page.render({"token": self.token}, {})  # Loads the models, which may be at fault.
        try:
            super().__init__((LOOPBACK, port), Handler)
        except (OSError, OverflowError) as error:
            raise InputError(f"Port {port} cannot be used: {error}. Choose another.") from None

    @property
    def link(self) -> str:
        return f"http://{LOOPBACK}:{self.server_address[1]}/?token={self.token}"


class Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def do_GET(self) -> None:
        path, _, search = self.path.partition("?")
        query = dict(parse_qsl(search))
        length = self.headers.get("Content-Length", "0")
        if refusal := self._refusal(query.get("token", "")):
            self._send(HTTPStatus.FORBIDDEN, refusal)
        elif not (length.isdecimal() and len(length) < 10 and int(length) <= LARGEST_FORM):
            self._send(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "That is too long to be the form.")
        elif path == "/live.js":
            self._send(HTTPStatus.OK, SCRIPT, "javascript")
        elif path not in ("/", "/update"):
            self._send(HTTPStatus.NOT_FOUND, "There is no such page.")
        else:
            body = self.rfile.read(int(length)).decode("utf-8", "replace")
            self._page(query, dict(parse_qsl(body, keep_blank_values=True)), path == "/")

    do_POST = do_GET  # noqa: N815

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, since a request holds the token and an identifier."""

    def _refusal(self, token: str) -> str | None:
        host = self.headers.get("Host", "")
        if host.partition(":")[0] not in HOSTS:
            return f"This page answers only as {' or '.join(HOSTS)}."
        if self.headers.get("Origin", f"http://{host}") != f"http://{host}":
            return "This page takes no requests from other sites."
        if not hmac.compare_digest(token.encode(), self.server.token.encode()):
            return "This page needs the token in the link that `demdx serve` printed."
        return None

    def _page(self, query: dict[str, str], posted: dict[str, str], whole: bool) -> None:
        try:
            with self.server.turn:  # Models keep caches, and are not written for threads.
                page = self.server.page.render(query, posted, whole)
        except InputError as error:
            self._send(HTTPStatus.BAD_REQUEST, str(error))
        else:
            self._send(HTTPStatus.OK, page, "html")

    def _send(self, status: HTTPStatus, text: str, kind: str = "plain") -> None:
        body = text.encode()
        own = {"Content-Type": f"text/{kind}; charset=utf-8", "Content-Length": str(len(body))}
        with contextlib.suppress(ConnectionError):  # The browser has moved on.
            self.send_response(status)
            for name, value in (HEADERS | own).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
