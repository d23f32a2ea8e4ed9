"""Find a pretrained model's files, in a folder or on the Hugging Face Hub, without loading them."""

import hashlib
import json
import os
import re
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..support.errors import InputError
from ..support.files import cache_folder, make_folder, reading, written_atomically
from .choice import PHOTO_AND_TEXT_TYPES, PHOTO_TYPES, TEXT_TYPES

_LIBRARIES = ("torch", "transformers", "sentence_transformers", "imagecodecs")
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_REVISION = re.compile(r"\w[\w.-]*")
# Settings, vocabularies and safetensors. No code and no pickle is ever fetched.
_WANTED = ("*.json", "*.txt", "*.model", "model.safetensors", "model-*.safetensors")
_UNWANTED = ("onnx/*", "openvino/*", "coreml/*")


@dataclass(frozen=True)
class Checkpoint:
    """One version of a pretrained model, on this machine."""

    name: str  # a hub name, or the absolute path of a folder
    revision: str  # the hub's commit, or a hash of the folder's files
    folder: Path
    kinds: frozenset[str]  # what it can encode: "photo", "text" or both


def has_extra() -> bool:
    """Whether the libraries of the `encode` extra are installed."""
    return all(find_spec(library) for library in _LIBRARIES)


def require_extra() -> None:
    """Refuse with the install command unless the encoders' libraries are there."""
    if not has_extra():
        raise InputError("Photos and texts need the encoders: pip install 'bzsl[encode]'")


def in_folder(folder: Path) -> Checkpoint:
    """The model that `save_pretrained` wrote in this folder."""
    folder = folder.resolve()
    return Checkpoint(str(folder), _revision(folder), folder, _kinds(str(folder), folder))


def _revision(folder: Path, with_hidden: bool = False) -> str:
    """A hash of a model's files. Hidden ones, such as the hub's notes in `.cache`, are no part."""
    digest = hashlib.sha256()
    for file in sorted({file for pattern in _WANTED for file in _matches(folder, pattern)}):
        status, path = file.stat(), file.relative_to(folder).as_posix()
        if with_hidden or "/." not in f"/{path}":
            digest.update(path.encode() + _file_hash(file, status.st_size, status.st_mtime_ns))
    return digest.hexdigest()[:40]


def on_hub(name: str, revision: str | None, may_download: bool) -> Checkpoint:
    """A model on the hub. Without a revision, it is the one that bzsl first used on this machine.

    The hub's cache cannot hold that choice: any program that downloads the model moves its `main`.
    """
    if not _HUB_NAME.fullmatch(name) or (revision and not _REVISION.fullmatch(revision)):
        raise InputError(
            f"The encoder {name!r} is neither a model folder that can be opened here nor a hub "
            "name. Give a folder, or a name such as facebook/dinov2-small."
        )
    revision = revision or _pinned_revision(name)
    folder = _downloaded(name, revision)
    if folder is None and not may_download:
        raise InputError(
            f"The encoder {name} is not on this machine, and cannot be downloaded from here. "
            "Choose another, or have it downloaded by running `bzsl embed` with it once."
        )
    folder = folder or _download(name, revision)
    found = Checkpoint(name, folder.name, folder, _kinds(name, folder))
    if revision is None:
        with suppress(InputError):  # The cache may be read-only. Results name it in any case.
            make_folder(_pin_file(name).parent)
            with written_atomically(_pin_file(name)) as temporary:
                temporary.write_text(found.revision, "ascii")
    return found


def at_revision(name: str, revision: str, may_download: bool, confined: bool) -> Checkpoint:
    """Exactly the model that a record names. If `confined`, it may not be a folder."""
    require_extra()
    if confined or not os.path.isabs(name) or not os.path.isdir(name):  # noqa: PTH112, PTH117
        return on_hub(name, revision, may_download)
    found = in_folder(Path(name))
    # Models up to format 3 recorded a hash that counted hidden files.
    if revision not in (found.revision, _revision(found.folder, with_hidden=True)):
        raise InputError(
            f"The encoder in {name} has changed since these features were made. Put the "
            "earlier one back, or encode the data set again."
        )
    return replace(found, revision=revision)


def is_downloaded(name: str) -> bool:
    """Whether this hub model can be used without the network."""
    return bool(find_spec("huggingface_hub") and _downloaded(name, _pinned_revision(name)))


def _pin_file(name: str) -> Path:
    return cache_folder() / "revisions-v1" / name.replace("/", "--")


def _pinned_revision(name: str) -> str | None:
    """The revision of a hub model that was used before, if any."""
    try:
        revision = _pin_file(name).read_text("ascii").strip()
    except (OSError, ValueError):
        return None
    return revision if _REVISION.fullmatch(revision) else None


def _snapshot(name: str, revision: str | None, offline: bool) -> Path:
    """The folder in the hub's cache that holds the model's files. Its name is the commit."""
    from huggingface_hub import snapshot_download

    folder = snapshot_download(
        name,
        revision=revision,
        local_files_only=offline,
        allow_patterns=[*_WANTED, "*/model.safetensors"],
        ignore_patterns=list(_UNWANTED),
    )
    return Path(folder)


def _downloaded(name: str, revision: str | None) -> Path | None:
    """The folder of a complete earlier download, if there is one."""
    try:
        folder = _snapshot(name, revision, offline=True)
    except (OSError, ValueError):
        return None
    return folder if _has_weights(_network_folder(folder)) else None


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import constants, errors

    try:
        return _snapshot(name, revision, offline=False)
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, ValueError) as error:
        version = f" at revision {revision}" if revision else ""
        raise InputError(
            f"There is no folder {name}, and the hub has no model of that name{version} that is "
            "open to you. Check the name, or log in with `hf auth login`."
        ) from error
    except Exception as error:  # The hub's HTTP client has errors of its own, outside OSError.
        reason = type(error.__cause__ or error).__name__
        raise InputError(
            f"Could not download the encoder {name} from {constants.ENDPOINT} ({reason}). Check "
            "the connection and the name, or give a folder that holds the model as the encoder."
        ) from error


def _kinds(name: str, folder: Path) -> frozenset[str]:
    """What a model encodes, by its settings. An unsafe or unknown kind of model is refused."""
    config, modules = _settings(folder / "config.json"), _modules(folder)
    if not (config or modules):
        raise InputError(
            f"The encoder {name} has no config.json. Use a model for transformers or "
            "sentence-transformers."
        )
    # transformers would load its stock class in place of the model's own, and give other features.
    own_classes = [_settings(file).get("auto_map") for file in folder.glob("*config.json")]
    if any(own_classes) or not all(m["type"].startswith("sentence_transformers.") for m in modules):
        raise InputError(
            f"The encoder {name} needs code of its own, which bzsl never runs. Choose another, or "
            "compute the features yourself and give them as numbers."
        )
    # sentence-transformers would unpickle the weights of a module that has no safetensors.
    pickled = [file.parent for file in _matches(folder, "pytorch_model.bin")]
    if not all(map(_has_weights, [_network_folder(folder), *pickled])):
        raise InputError(
            f"The encoder {name} lacks weights in the safetensors format, and bzsl loads no "
            "other, since a pickle can run code. Convert it, or choose another."
        )
    if config.get("model_type") in PHOTO_AND_TEXT_TYPES:
        return frozenset({"photo", "text"})
    if config.get("model_type") in PHOTO_TYPES:
        return frozenset({"photo"})
    # A sentence-transformers model says for itself how its tokens make a vector.
    if config.get("model_type") in TEXT_TYPES or modules:
        return frozenset({"text"})
    what = f"of the type {config.get('model_type', 'unnamed')}, which bzsl cannot read rightly"
    if "pretrained_cfg" in config:
        what = "for the timm library, which bzsl does not use"
    raise InputError(
        f"The encoder {name} is {what}. For photos, use a model of the type "
        f"{', '.join(sorted(PHOTO_TYPES + PHOTO_AND_TEXT_TYPES))}. For texts, use one for "
        f"sentence-transformers, or of the type {', '.join(TEXT_TYPES)}. Or compute the features "
        "yourself, and give them as numbers."
    )


def _settings(file: Path) -> dict[str, Any]:
    if not file.is_file():
        return {}
    with reading(file, "JSON"):
        return dict(json.loads(file.read_bytes()))


def _modules(folder: Path) -> list[dict[str, str]]:
    """The `type` and `path` of each module of a sentence-transformers model. Others have none."""
    if not (file := folder / "modules.json").is_file():
        return []
    with reading(file, "JSON"):
        return [
            {key: str(m[key]) for key in ("type", "path")} for m in json.loads(file.read_bytes())
        ]


def _network_folder(folder: Path) -> Path:
    """Where a model's main weights are. A static model may keep them in its first module."""
    return next((folder / module["path"] for module in _modules(folder)), folder)


def _has_weights(folder: Path) -> bool:
    """Whether a folder holds safetensors, in one file or in shards."""
    index = folder / "model.safetensors.index.json"
    if not index.is_file():
        return (folder / "model.safetensors").is_file()
    with reading(index, "an index of shards"):
        shards = json.loads(index.read_bytes())["weight_map"].values()
        return all(shard.endswith(".safetensors") for shard in shards)


def _matches(folder: Path, pattern: str) -> list[Path]:
    """The files of a model that match a pattern, with those of its modules' subfolders."""
    return [file for file in folder.rglob(pattern) if file.is_file()]


@lru_cache(maxsize=256)
def _file_hash(file: Path, size: int, modified: int) -> bytes:
    """A file's SHA-256. The size and time only make a changed file miss the cache."""
    with reading(file, "a model's file") if size else nullcontext(), file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
