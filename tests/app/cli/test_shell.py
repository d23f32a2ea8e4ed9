"""What surrounds every command: imports, streams, Ctrl-C, and the guard on input files."""

import errno
import io
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from bzsl_app.cli import COMMANDS, main, output
from bzsl_core import InputError, load_model
from bzsl_core.support import guarding_inputs, written_atomically
from tests.samples import as_tables, toy, write_tables

BZSL = [sys.executable, "-m", "bzsl_app.cli"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, pipes or signals")


@pytest.fixture
def scores(tmp_path):
    rng, labels = np.random.default_rng(0), np.arange(60) % 3
    logits = np.eye(3)[labels] + rng.normal(size=(60, 3))
    np.savez(tmp_path / "scores.npz", logits=logits, labels=labels, unseen=[2])
    return tmp_path / "scores.npz"


class FailingStream(io.StringIO):
    def __init__(self, code):
        super().__init__()
        self.code = code

    def write(self, text):
        raise OSError(self.code, os.strerror(self.code))


def correct(scores, to):
    return main(["correct", str(scores), "--alpha", "1", "--output", str(to)])


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_its_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    module = import_module(f"bzsl_app.cli.{name}")
    assert "".join(module.__doc__.split()) in "".join(capsys.readouterr().out.split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "absent"),
    [
        ("--version", "numpy bzsl_core"),
        ("--help", "numpy bzsl_core"),
        ("predict --help", "bzsl_app.cli.tune streamlit plotly torch matplotlib"),
    ],
)
def test_a_command_imports_only_what_it_needs(words, absent):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
        f"from bzsl_app.cli import main; main({words.split()})"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    loaded = printed.splitlines()[-1].split()
    assert "bzsl_app.cli" in loaded
    assert not set(absent.split()) & set(loaded)


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_closed_pipe_loses_no_file(scores, tmp_path, monkeypatch, stream):
    monkeypatch.setattr(sys, stream, FailingStream(errno.EPIPE))
    assert correct(scores, tmp_path / "out.csv") == 0
    assert len((tmp_path / "out.csv").read_bytes().splitlines()) == 61


@pytest.mark.slow
@posix_only
def test_a_model_is_saved_though_nobody_reads_either_stream(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*BZSL, "eval", "digits", "--save", tmp_path / "model.npz"]
    status = subprocess.call(command, stdout=writer, stderr=writer)
    os.close(writer)
    assert status == 0
    assert "digits" in load_model(tmp_path / "model.npz").provenance


def test_a_full_disk_under_standard_output_is_reported_last(scores, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdout", FailingStream(errno.ENOSPC))
    assert correct(scores, tmp_path / "out.csv") == 2
    assert "standard output: No space left" in capsys.readouterr().err
    assert (tmp_path / "out.csv").exists()


def test_a_full_disk_keeps_the_older_file(scores, tmp_path, monkeypatch, capsys):
    def write_half(path, content):
        with path.open("wb") as stream:
            stream.write(content[:10])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (tmp_path / "out.csv").write_text("older")
    monkeypatch.setattr(Path, "write_bytes", write_half)
    assert correct(scores, tmp_path / "out.csv") == 2
    assert "out.csv: No space left" in capsys.readouterr().err
    assert (tmp_path / "out.csv").read_text() == "older"
    assert not list(tmp_path.glob("*.part"))


def test_redirected_output_is_utf_8_whatever_the_locale(scores, tmp_path, monkeypatch):
    redirected = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr(sys, "stdout", redirected)
    assert correct(scores, tmp_path / "out.csv") == 0
    assert "α = 1" in redirected.buffer.getvalue().decode("utf-8")


def test_a_terminal_escapes_what_it_cannot_show(scores, tmp_path, monkeypatch):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    terminal = io.TextIOWrapper(Terminal(), encoding="cp1252")
    monkeypatch.setattr(sys, "stdout", terminal)
    assert correct(scores, tmp_path / "out.csv") == 0
    assert rb"\u03b1 = 1" in terminal.buffer.getvalue()


@pytest.mark.slow
@posix_only
def test_ctrl_c_during_the_imports_gives_no_traceback():
    # Like NumPy's C code, this importer turns whatever interrupts it into an ImportError.
    script = """
import signal, sys

class Interrupted:
    def find_spec(self, name, *_):
        if name == "numpy":
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError("could not import")

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupted())
from bzsl_app.cli import main
main(["eval", "digits"])
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (130, "bzsl: Stopped.\n")


@posix_only
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_an_input_is_guarded_under_any_name(bzsl, scores, tmp_path, link):
    before = scores.read_bytes()
    link(tmp_path / "alias", scores)
    assert "is an input" in bzsl.error("correct", scores, "--output", tmp_path / "alias")
    assert scores.read_bytes() == before


@pytest.mark.parametrize("command", ["eval", "tune"])
@pytest.mark.parametrize(
    ("data", "target"),
    [(".", "samples.csv"), ("samples.csv", "attributes.csv"), (".", "../other.csv")],
)
def test_no_model_is_saved_over_a_file_that_was_read(bzsl, tmp_path, command, data, target):
    samples, attributes = as_tables(toy())
    folder = write_tables(tmp_path / "mydata", samples, attributes)
    attributes.to_csv(tmp_path / "other.csv", index=False)
    before = (folder / target).read_bytes()
    flags = ["--save", folder / target]
    if "other" in target:
        flags += ["--attributes", tmp_path / "other.csv"]
    assert "is an input" in bzsl.error(command, folder / data, *flags)
    assert (folder / target).read_bytes() == before


def test_the_guard_holds_whichever_is_named_first(scores):
    with guarding_inputs():
        output.check_writable(scores)
        with pytest.raises(InputError, match="is an input"):
            output.protect([scores])
    with guarding_inputs():
        output.protect([scores])
        with pytest.raises(InputError, match="is an input"):
            output.write_file(scores, "never checked beforehand")
    output.write_file(scores, "a later command may")
    assert scores.read_text() == "a later command may"


@posix_only
def test_a_link_is_written_through_and_a_pipe_is_not_replaced(tmp_path):
    (tmp_path / "latest").symlink_to(tmp_path / "run-7")
    output.write_file(tmp_path / "latest", "new")
    assert (tmp_path / "run-7").read_text() == "new"

    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    with written_atomically(tmp_path / "pipe") as path:
        path.write_text("through")
    assert os.read(reader, 99) == b"through"
    os.close(reader)
    assert (tmp_path / "pipe").is_fifo()


_FIRST_VISITS = """
import sys, time
from concurrent.futures import ThreadPoolExecutor
from bzsl_app.dashboard import PAGES, page_module

class SlowDisk:
    def find_spec(self, name, path, target=None):
        if name == "bzsl_app.figures":
            time.sleep(1)

sys.meta_path.insert(0, SlowDisk())
with ThreadPoolExecutor(len(PAGES)) as visitors:
    print(sum(callable(page.show) for page in visitors.map(page_module, PAGES)))
"""


@pytest.mark.slow
def test_every_page_may_be_first_visited_at_once():
    assert subprocess.check_output([sys.executable, "-c", _FIRST_VISITS], text=True) == "8\n"


@pytest.mark.slow
def test_the_first_screen_imports_no_library_that_it_does_not_use():
    modules = "bzsl_app.cli.serve, bzsl_app.dashboard, bzsl_app.views.explore"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "numba", "matplotlib", "openpyxl", "bs4", "pooch"} & set(loaded)
