"""Downloads, from a server of our own on loopback."""

import errno
import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from bzsl_core import InputError, load_dataset
from bzsl_core.io import Request, banking77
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
def mirror(archive, monkeypatch):
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setattr(banking77, "ORIGIN", "unreachable://origin/")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            body = server.files.get(self.path, server.body)
            self.send_response(503 if server.requests <= server.failures else server.status)
            self.send_header("Content-Length", str(server.declared or len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body, server.declared = 0, 200, archive, None
        server.failures, server.files = 0, {}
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


def test_a_failed_transfer_is_tried_again(mirror):
    mirror.failures = 2
    fetch("awa2", mirror.url)
    assert (installed(), mirror.requests) == (["awa2"], 3)


def test_a_full_disk_does_not_cost_the_download(mirror, monkeypatch):
    def no_room(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("shutil.copyfileobj", no_room)
        with pytest.raises(InputError, match=r"No space left.*download is kept"):
            fetch("awa2", mirror.url)
    fetch("awa2", mirror.url)
    assert (installed(), mirror.requests) == (["awa2"], 1)


def serve_banking77(mirror, monkeypatch, samples):
    """Serve these rows in the makers' layout, and expect their checksums."""
    for split, rows in samples.rename(columns={"class": "category"}).groupby("split"):
        content = rows[["text", "category"]].to_csv(index=False, lineterminator="\r\n").encode()
        mirror.files[f"/{split}.csv"] = content
        monkeypatch.setitem(
            banking77.CHECKSUMS, f"{split}.csv", hashlib.sha256(content).hexdigest()
        )


def test_banking77_is_checked_and_split_by_class(mirror, monkeypatch):
    with pytest.raises(InputError, match="checksum"):
        fetch("banking77", mirror.url)
    assert not installed()
    rows = [(name, split, f'"{name}",\nplease') for split in ("train", "test") for name in "dcbaZ"]
    serve_banking77(mirror, monkeypatch, pd.DataFrame(rows, columns=["class", "split", "text"]))
    folder = fetch("banking77", mirror.url)
    roles = "class,role Z,seen a,validation b,seen c,unseen d,seen"
    assert (folder / "attributes.csv").read_text().split() == roles.split()
    assert (
        pd.read_csv(folder / "samples.csv").to_records(index=False).tolist() == rows[:1] + rows[2:]
    )
    assert Request(("banking77",)).preview().examples == "text"


@pytest.mark.slow
def test_banking77_equals_the_reference_copy(mirror, monkeypatch, reference_data):
    reference = reference_data / "banking77"
    serve_banking77(mirror, monkeypatch, pd.read_csv(reference / "samples.csv"))
    folder = fetch("banking77", mirror.url)
    for file in ("samples.csv", "attributes.csv"):
        assert (folder / file).read_text() == (reference / file).read_text()
