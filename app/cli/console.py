"""The standard streams and Ctrl-C, kept from ever costing a command its results.

This is imported before anything else, so it uses the standard library alone.
"""

import errno
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO

BAD_INPUT, INTERRUPTED = 2, 130
STOPPED = "bzsl: Stopped."

# Windows reports a closed pipe as EINVAL.
_READER_HAS_LEFT = (errno.EPIPE, errno.EINVAL)


class _SafeStream:
    """A text stream that never raises. After a failure it keeps the error, and drops all text."""

    def __init__(self, stream: TextIO | None) -> None:
        # Python gives None for a stream that was closed before it started.
        self._stream = stream or io.StringIO()
        self.failure: OSError | None = None

    def write(self, text: str) -> int:
        """Pass `text` on, and report all of it as written."""
        with self._noting_failure():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._noting_failure():
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        """Point a stream that fails at the null device, where Python's last flush works too."""
        try:
            yield
        except OSError as error:
            self.failure = error
            with suppress(OSError), open(os.devnull, "wb") as null:  # noqa: PTH123
                os.dup2(null.fileno(), self._stream.fileno())


def say(message: str) -> None:
    """Print a line on standard error, if anybody is still reading it."""
    print(message, file=_SafeStream(sys.stderr), flush=True)


@contextmanager
def safe_streams() -> Iterator[None]:
    """Let a command run to its end, and write its files, whatever becomes of what it prints.

    A reader that leaves early, such as `head`, has what it wants. Any other failure of standard
    output, such as a full disk, is raised as an OSError once the command has finished.
    """
    for stream in (sys.stdout, sys.stderr):
        _accept_any_text(stream)
    results, messages = _SafeStream(sys.stdout), _SafeStream(sys.stderr)
    with redirect_stdout(results), redirect_stderr(messages):
        try:
            yield
        finally:
            results.flush()
            messages.flush()
    if results.failure and results.failure.errno not in _READER_HAS_LEFT:
        raise OSError(results.failure.errno, results.failure.strerror, "standard output")


def _accept_any_text(stream: TextIO | None) -> None:
    """Write UTF-8 to a file or pipe. A terminal keeps its encoding, and escapes what that lacks."""
    if isinstance(stream, io.TextIOWrapper):
        encoding = stream.encoding if stream.isatty() else "utf-8"
        stream.reconfigure(encoding=encoding, errors="backslashreplace")


@contextmanager
def exiting_on_interrupt() -> Iterator[None]:
    """Make Ctrl-C end the process at once, for while there is nothing to clean up.

    A KeyboardInterrupt would not do during imports: libraries swallow it, or turn it into an
    ImportError.
    """

    def stop(*_: object) -> None:
        say(STOPPED)
        os._exit(INTERRUPTED)

    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield  # Whoever called us has decided what Ctrl-C does.
        return
    signal.signal(signal.SIGINT, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
