"""Trying uploaded files before they take the place of those that are kept."""

from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from ...hosting.drawer import RecordFolder, plain_name


def keep_if_readable(
    drawer: RecordFolder,
    name: str,
    files: Mapping[str, bytes],
    read: Callable[[list[Path]], object],
) -> None:
    """Keep files under this name, unless `read` refuses them with an InputError."""
    with TemporaryDirectory() as folder:
        paths = [Path(folder, plain_name(file)) for file in files]
        for path, content in zip(paths, files.values(), strict=True):
            path.write_bytes(content)
        read(paths)
    drawer.put_files(name, files)
