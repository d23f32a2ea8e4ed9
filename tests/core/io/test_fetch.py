"""Downloads, from a server of our own on loopback."""

import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from bzsl_core import InputError, load_dataset
from bzsl_core.io.downloads import fetch, installed
from bzsl_core.io.xlsa17 import write_xlsa17
from tests.samples import assert_same_data, toy


@pytest.fixture
def archive(tmp_path):
    write_xlsa17(toy(), np.array([0, 1]), tmp_path)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as packed:
        for file in tmp_path.glob("*.mat"):
            for name in ("AWA2", "CUB"):
                packed.write(file, f"xlsa17/data/{name}/{file.name}")
        packed.writestr("xlsa17/data/AWA2/../../../../escaped.txt", "x")
    return stream.getvalue()


@pytest.fixture
def mirror(archive):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(server.status)
            self.send_header("Content-Length", str(server.declared or len(server.body)))
            self.end_headers()
            self.wfile.write(server.body)

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body, server.declared = 0, 200, archive, None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_fetched_benchmark_is_a_name(mirror, tmp_path, bzsl, monkeypatch):
    assert "bzsl fetch awa2" in bzsl.error("eval", "awa2")
    shares = []
    fetch("awa2", mirror.url, shares.append)
    assert_same_data(load_dataset("awa2"), toy())
    monkeypatch.setenv("BZSL_MIRROR", mirror.url)
    bzsl("fetch", "CUB")
    assert (installed(), mirror.requests, shares[-1]) == (["awa2", "cub"], 1, 1)
    assert not list(tmp_path.rglob("escaped.txt"))


@pytest.mark.parametrize("fault", [{"status": 404}, {"declared": 10**6}, {"body": b"<html>"}])
def test_a_broken_transfer_leaves_nothing(mirror, cache_dir, fault):
    vars(mirror).update(fault)
    with pytest.raises(InputError, match=r"put it at .*xlsa17\.zip"):
        fetch("awa2", mirror.url)
    assert not installed()
    assert not [path for path in cache_dir.rglob("*") if path.is_file()]


def test_an_archive_fetched_by_hand_is_used(mirror, archive, cache_dir):
    (cache_dir / "archives").mkdir(parents=True)
    (cache_dir / "archives" / "xlsa17.zip").write_bytes(archive)
    fetch("awa2", mirror.url)
    assert (installed(), mirror.requests) == (["awa2"], 0)
