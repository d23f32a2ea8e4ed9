"""A folder of files that bzsl writes together, and may write again without harming the user's.

Beside the files goes a manifest with the SHA-256 of each. The next write replaces or removes only
the files that the manifest lists, and only if they have not been changed since. During a write
it lists the new digests too, under "writing", so that a killed write leaves nothing unlisted.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from bzsl_core import InputError
from bzsl_core.support import check_writable, make_folder, reading, written_atomically

MANIFEST_VERSION = 1


@dataclass(frozen=True)
class WrittenFolder:
    """The outcome of `write_folder`."""

    files: list[Path]  # the manifest among them
    notices: list[str]


def check_folder(folder: Path, kind: str) -> None:
    """Fail before the work if `folder` cannot be a folder. `kind` is what it is for."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file. Name a folder for the {kind}.")


def write_folder(
    folder: Path,
    kind: str,
    files: Mapping[str, bytes],
    inputs: Iterable[Path] = (),
) -> WrittenFolder:
    """Write all the files or none, in place of the last ones of this `kind`, such as "report".

    `inputs` are never touched.
    """
    manifest, inputs = make_folder(folder) / f"{kind}-files.json", list(inputs)
    listed = _read_manifest(manifest, kind)
    earlier = [path for path in sorted(folder.iterdir()) if path.name in listed and path.is_file()]
    ours = {p: digest for p in earlier if (digest := _digest(p.read_bytes())) in listed[p.name]}
    contents = {folder / name: content for name, content in files.items()}
    for path in (*contents, *ours):
        check_writable(path, inputs)
    in_the_way = [
        path.name
        for path, content in contents.items()
        if path.exists() and path not in ours and not _holds(path, content)
    ]
    if in_the_way:
        raise InputError(
            f"Nothing was written, since that would replace {', '.join(in_the_way)} in {folder}. "
            f"Such a file is not from a {kind}, or has been edited since. Rename or delete it, or "
            "choose another folder."
        )

    digests = {name: _digest(content) for name, content in files.items()}
    _write_manifest(manifest, sha256={path.name: ours[path] for path in ours}, writing=digests)
    with ExitStack() as stack:
        for path, content in contents.items():
            stack.enter_context(written_atomically(path)).write_bytes(content)
    for path in ours.keys() - contents.keys():
        path.unlink()
    _write_manifest(manifest, sha256=digests)
    notices = [
        f"{path.name} belongs to an earlier {kind}. It was edited, so it has been left in place."
        for path in earlier
        if path not in ours and path not in contents
    ]
    return WrittenFolder([*contents, manifest], notices)


def _write_manifest(path: Path, **digests: dict[str, str]) -> None:
    with written_atomically(path) as temporary:
        temporary.write_text(json.dumps({"version": MANIFEST_VERSION, **digests}), "utf-8")


def _read_manifest(path: Path, kind: str) -> dict[str, tuple[str | None, ...]]:
    """The digests with which each file may have been left, by name."""
    if not path.exists():
        return {}
    with reading(path, f"the list of a {kind}'s files"):
        manifest = json.loads(path.read_bytes())
        if manifest["version"] > MANIFEST_VERSION:
            raise InputError(f"{path} is from a later bzsl. Upgrade, or choose another folder.")
        written, writing = manifest["sha256"], manifest.get("writing", {})
        return {name: (written.get(name), writing.get(name)) for name in written | writing}


def _holds(path: Path, content: bytes) -> bool:
    """Whether the file has this content already, so that writing it loses nothing."""
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
