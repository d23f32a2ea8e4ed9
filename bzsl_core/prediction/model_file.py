"""The model file: an .npz of plain arrays and one JSON header. docs/formats.md describes it."""

import io
import json
from collections.abc import Hashable, Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..data.examples import EncoderRecord
from ..data.pile import Pile
from ..families.registry import effective, family_of
from ..io.arrays import read_npz
from ..model.meta_classes import Neighbors
from ..model.space import FeatureSpace
from ..model.statistics import ClassStatistics
from ..params import Params
from ..support.errors import InputError
from ..support.files import reading
from ..support.types import Floats
from .answers import answers_of
from .confidence import Evidence
from .edits import Adaptation, Edit, Mix, NewClass, Shots
from .guarantee import ROUNDING, Guarantee
from .novelty import FEWEST_ROWS, NoveltyRule
from .predictor import Calibration, Predictor

FORMAT_VERSION = 4
#: The estimator's arguments that are neither the attributes nor fields of Params.
OPTIONS = ("n_components", "standardize", "calibrate")

_EDITS: dict[str, type[Edit]] = {
    "shots": Shots,
    "class": NewClass,
    "adaptation": Adaptation,
    "mix": Mix,
    "guarantee": Guarantee,
}
_SPACE = ("center", "scale", "basis", "whitener", "sphere")
_NULL = 1e-12  # A singular value this far below the largest is rounding error.

Stored: TypeAlias = dict[str, Any]


def model_bytes(predictor: Predictor, options: Mapping[str, Any]) -> bytes:
    """The file's content. `options` are the values of OPTIONS."""
    statistics, space = predictor.trained, predictor.trained.space
    stored_as = _principal_root if statistics.form.scatter == "root" else np.atleast_2d
    scatters = [stored_as(scatter) for scatter in statistics.scatters]
    arrays: Stored = {
        **{name: getattr(space, name) for name in _SPACE},
        "attributes": statistics.neighbors.attributes,
        "name_ranks": statistics.neighbors.name_ranks,
        "counts": statistics.counts,
        "means": statistics.means,
        "pile": predictor.pile,
        "checksums": predictor.checksums,
        "scatters": np.vstack(scatters),
        "scatter_rows": [len(scatter) for scatter in scatters],
        **_calibration_arrays(predictor.plain, ""),
        **_calibration_arrays(predictor.adapted, "adapted_"),
    }
    header = {
        "params": asdict(predictor.params),
        "options": options,
        "classes": predictor.attributes.index.tolist(),
        "attribute_names": predictor.attributes.columns.tolist(),
        "feature_names": predictor.feature_names,
        "members": list(statistics.neighbors.chosen.items()),
        "is_calibrated": predictor.is_calibrated,
        "temperature": predictor.plain.temperature,
        "adapted_temperature": predictor.adapted and predictor.adapted.temperature,
        "novelty": predictor.novelty and asdict(predictor.novelty),
        "log_jacobian": space.log_jacobian,
        "encoder": predictor.encoder and asdict(predictor.encoder),
        "class_words": predictor.class_words,
        "provenance": predictor.origin,
        "notices": predictor.notices,
        "edits": [_store_edit(edit, n, arrays) for n, edit in enumerate(predictor.edits)],
    }
    arrays["header"] = np.frombuffer(json.dumps(header, default=_plain).encode(), dtype=np.uint8)
    stream, present = io.BytesIO(), {key: a for key, a in arrays.items() if a is not None}
    np.savez(stream, format_version=FORMAT_VERSION, **present)
    return stream.getvalue()


def read_model(path: Path) -> tuple[Predictor, Stored]:
    """The model in a file of any version, and the options that `model_bytes` was given."""
    file = dict(read_npz(path))
    if "format_version" not in file:
        raise InputError(f"{path.name} is not a bzsl model. Make one with `bzsl tune DATA --save`.")
    with reading(path, "a bzsl model"):
        if (version := int(file["format_version"])) > FORMAT_VERSION:
            raise InputError(
                f"{path.name} has format version {version}, and this bzsl reads up to version "
                f"{FORMAT_VERSION}. Upgrade bzsl to open it."
            )
        header = json.loads(file["header"].tobytes())
        if version < FORMAT_VERSION:
            _upgrade(file, header)
        predictor = _predictor(file, header)
        # One prediction shows whether the arrays fit together.
        tried = answers_of(predictor, Pile.of(file["center"][None]), 1)
        if not np.isfinite(tried.counts.expected).all():
            raise ValueError("its arrays give no finite score")
        return predictor, {name: header["options"][name] for name in OPTIONS}


def _principal_root(root: Floats) -> Floats:
    """The root of the scatter RᵀR whose rows are its principal axes, times their deviations.

    In memory, R may be a class's centred rows. This one depends on the scatter alone, so any rows
    that have the same scatter would give it.
    """
    _, deviations, axes = np.linalg.svd(root, full_matrices=False)
    signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])
    return ((signs * deviations)[:, None] * axes)[deviations > _NULL * deviations.max(initial=0)]


def _plain(value: Any) -> Any:
    """A NumPy scalar as JSON can hold it. Anything else that gets here is a class's label."""
    if isinstance(value, np.bool_ | np.integer | np.floating):
        return value.item()
    raise InputError(
        f"The class {value!r} cannot be saved. Label the classes with text or with numbers."
    )


def _with_tuples(stored: Any) -> Hashable:
    """A value as it was before JSON, which turns a tuple into a list."""
    return tuple(map(_with_tuples, stored)) if isinstance(stored, list) else stored


def _calibration_arrays(calibration: Calibration | None, prefix: str) -> Stored:
    """A calibration's arrays, under keys with this prefix."""
    if calibration is None:
        return {}
    evidence = vars(calibration.evidence) if calibration.evidence else {}
    arrays = {f"{prefix}validation_{name}": values for name, values in evidence.items()}
    arrays[f"{prefix}label_weight"] = calibration.label_weight
    return {f"{prefix}adjustment": calibration.adjustment, **arrays}


def _calibration(file: Stored, header: Stored, prefix: str) -> Calibration:
    """What `_calibration_arrays` stored."""
    keys = [f"{prefix}validation_{field.name}" for field in fields(Evidence)]
    evidence = Evidence(*(file[key] for key in keys)) if keys[0] in file else None
    temperature, weight = header[f"{prefix}temperature"], file.get(f"{prefix}label_weight", 1)
    return Calibration(temperature, file[f"{prefix}adjustment"], evidence, float(weight))


def _store_edit(edit: Edit, number: int, arrays: Stored) -> Stored:
    """Put an edit's arrays among `arrays`, and return the rest of it for the header."""
    entry = {"kind": next(kind for kind, form in _EDITS.items() if isinstance(edit, form))}
    for name, value in vars(edit).items():
        if isinstance(value, np.ndarray):
            arrays[f"edit{number}_{name}"] = value
        else:
            entry[name] = value
    return entry


def _edit(file: Stored, entry: Stored, number: int) -> Edit:
    """What `_store_edit` stored."""
    form = _EDITS[entry["kind"]]
    values: Stored = {
        name: _with_tuples(entry[name]) if name in entry else file[f"edit{number}_{name}"]
        for name in (field.name for field in fields(form))
    }
    return form(**values)


def _predictor(file: Stored, header: Stored) -> Predictor:
    """The model in a file of today's version."""
    params, counts = Params(**header["params"]), file["counts"]
    form, transform = family_of(params).form, effective(params).feature_transform
    matrices = {name: file[name] for name in _SPACE if name in file}
    space = FeatureSpace(**matrices, log_jacobian=header["log_jacobian"], row_transform=transform)
    scatters = list(file["scatters"])
    if form.scatter != "diagonal":
        scatters = np.split(file["scatters"], file["scatter_rows"].cumsum()[:-1])
    chosen = dict(header.get("members", ()))
    neighbors = Neighbors(file["attributes"], counts > 0, 0, file.get("name_ranks"), chosen)
    classes = pd.Index([_with_tuples(label) for label in header["classes"]])
    novelty, encoder = header["novelty"], header.get("encoder")
    return Predictor(
        trained=ClassStatistics(form, space, neighbors, counts, file["means"], scatters),
        params=params,
        attributes=pd.DataFrame(file["attributes"], classes, header["attribute_names"]),
        feature_names=tuple(header["feature_names"] or ()) or None,
        plain=_calibration(file, header, ""),
        adapted=_calibration(file, header, "adapted_") if "adapted_adjustment" in file else None,
        is_calibrated=header.get("is_calibrated", True),
        novelty=novelty and NoveltyRule(**novelty),
        encoder=encoder and EncoderRecord(**encoder),
        class_words=header.get("class_words"),
        origin=header["provenance"],
        notices=tuple(map(str, header.get("notices", ()))),
        pile=file.get("pile"),
        checksums=file.get("checksums"),
        edits=tuple(_edit(file, entry, n) for n, entry in enumerate(header.get("edits", ()))),
        from_file=True,
    )


def _upgrade(file: Stored, header: Stored) -> None:
    """Bring versions 1 to 3 up to date, in place.

    They keep their classes and probabilities: with no `name_ranks`, positions decide ties.
    """
    header["params"].setdefault("ties", "order")
    n_attributes, basis = file["attributes"].shape[1], file.get("basis")
    header.setdefault("attribute_names", [f"attribute {n + 1}" for n in range(n_attributes)])
    options = {"n_components": None if basis is None else basis.shape[1], "calibrate": True}
    header.setdefault("options", options | {"standardize": bool((file["scale"] != 1).any())})
    for key in [key for key in file if key.endswith("validation_rank")]:
        file[key.replace("rank", "right")] = file[key] == 0
        file[key.replace("rank", "fold")] = np.zeros_like(file[key])

    # A guarantee counted on the rows that these rules rejected, so it keeps all of them.
    rules, far_below = header.get("novelty", (None, None)), header["far_below"]
    floors = [("own best score", u, far_below) for u in (False, True) if far_below is not None]
    header["novelty"], edits = None, header.get("edits", ())
    for unseen, rule in zip((False, True), rules, strict=True):
        if rule and rule["beats_chance"] and rule["measure"] != "cosine":
            floors.append((rule["measure"], unseen, rule["below"]))
        elif rule and rule["measure"] == "cosine":
            is_guaranteed = any(entry["kind"] == "guarantee" for entry in edits)
            if is_guaranteed or len(file["validation_right"]) >= FEWEST_ROWS:
                below = rule["below"] if rule["beats_chance"] else -np.inf
                kept = {"auc": rule["auc"], "caught": np.mean([r["caught"] for r in rules])}
                header["novelty"] = kept | {"below": below, "reach": np.inf}
    for number, entry in enumerate(edits):
        if entry["kind"] == "guarantee":
            entry["floors"] = floors
            file[f"edit{number}_thresholds"] = file[f"edit{number}_thresholds"] + ROUNDING
        elif entry["kind"] == "shots":
            rows = Pile.of(file[f"edit{number}_features"], feature_names=header["feature_names"])
            file[f"edit{number}_keys"] = rows.keys
