"""Find a pretrained model's files, in a folder or on the Hugging Face Hub, without loading them."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from ..support.errors import InputError
from ..support.files import reading

_LIBRARIES = ("torch", "transformers", "sentence_transformers")
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_REVISION = re.compile(r"\w[\w.-]*")
# Settings, vocabularies and safetensors. No code and no pickle is ever fetched.
_WANTED = ("*.json", "*.txt", "*.model", "model.safetensors", "model-*.safetensors")
_WANTED_IN_MODULES = ("*/model.safetensors",)
_UNWANTED = ("onnx/*", "openvino/*", "coreml/*")


@dataclass(frozen=True)
class Checkpoint:
    """One version of a pretrained model, on this machine."""

    name: str  # a hub name, or the absolute path of a folder
    revision: str  # the hub's commit, or a hash of the folder's files
    folder: Path
    kinds: frozenset[str]  # what it can encode: "photo", "text" or both


def require_extra() -> None:
    """Refuse with the install command unless the encoders' libraries are there."""
    if not all(find_spec(library) for library in _LIBRARIES):
        raise InputError("Photos and texts need the encoders: pip install 'bzsl[encode]'")


def in_folder(folder: Path) -> Checkpoint:
    """The model that `save_pretrained` wrote in this folder."""
    folder = folder.resolve()
    kinds = _kinds(str(folder), folder)
    files = sorted({file for pattern in _WANTED for file in _matches(folder, pattern)})
    digest = hashlib.sha256()
    for file in files:
        status = file.stat()
        digest.update(file.relative_to(folder).as_posix().encode())
        digest.update(_file_hash(file, status.st_size, status.st_mtime_ns))
    return Checkpoint(str(folder), digest.hexdigest()[:40], folder, kinds)


def on_hub(name: str, revision: str | None, may_download: bool) -> Checkpoint:
    """A hub model. A copy on this machine is used as it is, without asking for a newer one."""
    if not _HUB_NAME.fullmatch(name) or (revision and not _REVISION.fullmatch(revision)):
        raise InputError(
            f"The encoder {name!r} is neither a model folder that can be opened here nor a hub "
            "name. Give a folder, or a name such as facebook/dinov2-small."
        )
    folder = _downloaded(name, revision)
    if folder is None and not may_download:
        raise InputError(
            f"The encoder {name} is not on this machine, and cannot be downloaded from here. "
            "Choose another, or have it downloaded by running `bzsl embed` with it once."
        )
    folder = folder or _download(name, revision)
    return Checkpoint(name, folder.name, folder, _kinds(name, folder))


def is_downloaded(name: str) -> bool:
    """Whether this hub model can be used without the network."""
    return find_spec("huggingface_hub") is not None and _downloaded(name, None) is not None


def _snapshot(name: str, revision: str | None, offline: bool) -> Path:
    """The folder in the hub's cache that holds the model's files. Its name is the commit."""
    from huggingface_hub import snapshot_download

    folder = snapshot_download(
        name,
        revision=revision,
        local_files_only=offline,
        allow_patterns=[*_WANTED, *_WANTED_IN_MODULES],
        ignore_patterns=list(_UNWANTED),
    )
    return Path(folder)


def _downloaded(name: str, revision: str | None) -> Path | None:
    """The folder of a complete earlier download, if there is one."""
    try:
        folder = _snapshot(name, revision, offline=True)
    except (OSError, ValueError):
        return None
    return folder if _has_weights(folder) else None


def _download(name: str, revision: str | None) -> Path:
    """Fetch a model, and put whatever goes wrong in the user's terms."""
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
    """What a model encodes, judged by its settings. A model that is unsafe to load is refused."""
    settings = folder / "config.json"
    if not settings.is_file():
        raise InputError(
            f"The encoder {name} has no config.json. Use a model for transformers or "
            "sentence-transformers."
        )
    # sentence-transformers would unpickle the weights of a module that has no safetensors.
    pickled = [file.parent for file in _matches(folder, "pytorch_model.bin")]
    if not all(map(_has_weights, [folder, *pickled])):
        raise InputError(
            f"The encoder {name} lacks weights in the safetensors format, and bzsl loads no "
            "other, since a pickle can run code. Convert it, or choose another."
        )
    with reading(settings, "JSON"):
        keys = set(json.loads(settings.read_bytes()))
    if {"vision_config", "text_config"} <= keys:
        return frozenset({"photo", "text"})
    return frozenset({"photo" if (folder / "preprocessor_config.json").is_file() else "text"})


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
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").digest()
    except OSError as error:
        raise InputError(f"Cannot open {file}: {error.strerror}. Check the encoder.") from None
