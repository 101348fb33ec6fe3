import hashlib
import logging
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from demdx.download import download
from demdx.errors import InputError

CONTENT = random.Random(0).randbytes(3_000_000)
SHA256 = hashlib.sha256(CONTENT).hexdigest()
BODIES = {"/file": CONTENT, "/unsized": CONTENT, "/cut": CONTENT[:1000], "/other": CONTENT[::-1]}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/silent":
            self.rfile.read()  # Returns when the client hangs up.
        elif self.path == "/moved":
            self.send_response(302)
            self.send_header("Location", "/file")
            self.end_headers()
        elif self.path in BODIES:
            self.send_response(200)
            if self.path != "/unsized":
                self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(BODIES[self.path])
        else:
            self.send_error(404)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


@pytest.mark.parametrize("path", ["/file", "/moved", "/unsized"])
def test_saves_the_file_and_nothing_else(tmp_path, server, path):
    out = tmp_path / "new" / "file.bin"
    download(server + path, out, SHA256, "")
    assert out.read_bytes() == CONTENT
    assert list(out.parent.iterdir()) == [out]


def test_reports_progress(tmp_path, server, monkeypatch, caplog):
    monkeypatch.setattr("demdx.download.PROGRESS_SECONDS", 0)
    with caplog.at_level(logging.INFO, "demdx.download"):
        download(f"{server}/file", tmp_path / "file.bin", SHA256, "")
    assert {"1 of 3 MB", "3 of 3 MB"} <= set(caplog.messages)


@pytest.mark.parametrize(
    ("path", "problem", "timeout"),
    [
        ("/other", f"not {SHA256}", 60),
        ("/cut", "closed after 1000 of 3000000 bytes", 60),
        ("/absent", "404", 60),
        ("/silent", "timed out", 0.1),
    ],
)
def test_a_failure_is_explained_and_changes_nothing(tmp_path, server, path, problem, timeout):
    out = tmp_path / "file.bin"
    out.write_bytes(b"earlier")
    with pytest.raises(InputError, match=f"{server}{path}.*{problem}.*Copy it here"):
        download(server + path, out, SHA256, "Copy it here.", timeout)
    assert out.read_bytes() == b"earlier"
    assert list(tmp_path.iterdir()) == [out]
