"""Run a pretrained model on a batch. This is the only module that imports PyTorch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from PIL.Image import Image
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer
from transformers.utils import logging

from ..support.types import Floats
from .checkpoint import Checkpoint

_SAFELY: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
_WEIGHTS: dict[str, Any] = {"use_safetensors": True, "dtype": torch.float32}
_TEXTS_AT_ONCE = 32


class SentenceNetwork:
    """A sentence-transformers model. A plain text model gets the mean of its tokens."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        from sentence_transformers import SentenceTransformer

        self._model: Any = SentenceTransformer(
            str(checkpoint.folder), device=str(best_device()), model_kwargs={**_WEIGHTS}, **_SAFELY
        )
        # A static model has a vector for each token, and no network that could lack weights.
        self._is_static = self._model.transformers_model is None
        if not self._is_static:
            # sentence-transformers does not report missing weights, so transformers is asked.
            _with_weights(type(self._model.transformers_model), checkpoint, dtype="auto")
            _require_vocabulary(self._model.tokenizer)

    def texts(self, texts: Sequence[str]) -> Floats:
        """The (n, F) features of texts, or of as much of each as the model reads."""
        return self._model.encode(list(texts), batch_size=_TEXTS_AT_ONCE, show_progress_bar=False)

    def reads_whole(self, text: str) -> bool:
        """Whether a text is short enough for the model."""
        return self._is_static or _fits(text, self._model.tokenizer, self._model.max_seq_length)


class PhotoNetwork:
    """A vision model. A photo's features are its pooled output, or else its class token."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        # Pillow's resizing gives the same pixels on every machine, and needs no torchvision.
        self._processor = AutoImageProcessor.from_pretrained(
            checkpoint.folder, backend="pil", **_SAFELY
        )
        model, self._has_pooler = _with_weights(AutoModel, checkpoint)
        self._model = model.to(best_device()).eval()

    @torch.inference_mode()
    def photos(self, photos: Sequence[Image]) -> Floats:
        """The (n, F) features of RGB photos."""
        output = self._model(**self._pixels(photos))
        pooled = output.get("pooler_output") if self._has_pooler else None
        features = output.last_hidden_state[:, 0] if pooled is None else pooled
        return features.flatten(1).cpu().numpy()

    def _pixels(self, photos: Sequence[Image]) -> Any:
        """Photos resized and normalised as the model was trained, on its device."""
        return self._processor(images=list(photos), return_tensors="pt").to(self._model.device)


class PhotoAndTextNetwork(PhotoNetwork):
    """A model such as CLIP or SigLIP, which puts photos and texts on one unit sphere."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self._tokenizer = AutoTokenizer.from_pretrained(checkpoint.folder, **_SAFELY)
        _require_vocabulary(self._tokenizer)
        self._length = self._model.config.text_config.max_position_embeddings

    @torch.inference_mode()
    def photos(self, photos: Sequence[Image]) -> Floats:
        """The (n, F) features of RGB photos."""
        return _on_sphere(self._model.get_image_features(**self._pixels(photos)))

    @torch.inference_mode()
    def texts(self, texts: Sequence[str]) -> Floats:
        """The (n, F) features of texts, or of as much of each as the model reads."""
        # SigLIP reads the last position, so every text is padded to the length it was trained on.
        tokens = self._tokenizer(
            list(texts),
            padding="max_length",
            truncation=True,
            max_length=self._length,
            return_tensors="pt",
        )
        return _on_sphere(self._model.get_text_features(**tokens.to(self._model.device)))

    def reads_whole(self, text: str) -> bool:
        """Whether a text is short enough for the model."""
        return _fits(text, self._tokenizer, self._length)


def load(checkpoint: Checkpoint) -> Any:
    """The network that suits a checkpoint, on the best device."""
    with _quietly():
        if len(checkpoint.kinds) == 2:
            return PhotoAndTextNetwork(checkpoint)
        if "photo" in checkpoint.kinds:
            return PhotoNetwork(checkpoint)
        return SentenceNetwork(checkpoint)


def best_device() -> torch.device:
    """A GPU (CUDA, ROCm or Apple's) if there is one, and otherwise the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def _on_sphere(output: Any) -> Floats:
    """A tower's pooled output, with each row scaled to unit length."""
    features = output.pooler_output.cpu().numpy()
    return features / np.linalg.norm(features, axis=1, keepdims=True)


def _with_weights(kind: Any, checkpoint: Checkpoint, **options: Any) -> tuple[Any, bool]:
    """A model of this class, and whether the checkpoint has the weights of its pooler.

    transformers draws missing weights at random. Only the pooler's may be missing, as they often
    are from a classifier's checkpoint.
    """
    model, report = kind.from_pretrained(
        checkpoint.folder, output_loading_info=True, **(_WEIGHTS | options), **_SAFELY
    )
    missing = sorted(report["missing_keys"])
    if untrained := [key for key in missing if not key.startswith("pooler.")]:
        raise ValueError(f"it has no weights for {untrained[0]}")
    return model, not missing


def _require_vocabulary(tokenizer: Any) -> None:
    """Refuse the empty tokenizer that transformers makes up, to which all words are alike."""
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + 1:  # Some have a mark for a space.
        raise ValueError("it has no tokenizer")


def _fits(text: str, tokenizer: Any, limit: int) -> bool:
    # A token covers at least a byte, so most texts need not be tokenised a second time.
    if len(text.encode()) + 2 <= limit:
        return True
    return len(tokenizer(text, truncation=True, max_length=limit + 1)["input_ids"]) <= limit


@contextmanager
def _quietly() -> Iterator[None]:
    """Hold back the library's bars, and its reports of a classifier's unused weights."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
