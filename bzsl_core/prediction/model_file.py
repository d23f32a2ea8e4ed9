"""The model file: an .npz of plain arrays and one JSON header. docs/formats.md describes it.

Each version only adds keys to the one before, so one reader serves all.
"""

import io
import json
from collections.abc import Hashable, Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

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
from ..support.types import Components
from .answers import answers_of
from .confidence import Evidence
from .edits import Adaptation, Edit, Mix, NewClass, Shots
from .guarantee import Guarantee
from .novelty import NoveltyRule
from .predictor import Calibration, Predictor

FORMAT_VERSION = 3

_EDITS: dict[str, type[Edit]] = {
    "shots": Shots,
    "class": NewClass,
    "adaptation": Adaptation,
    "mix": Mix,
    "guarantee": Guarantee,
}

Stored = Mapping[str, Any]


def model_bytes(predictor: Predictor, options: Stored) -> bytes:
    """The file's content. `options` are the estimator's arguments that are not in Params."""
    statistics, space = predictor.trained, predictor.trained.space
    scatters = [np.atleast_2d(scatter) for scatter in statistics.scatters]
    arrays: dict[str, Any] = {
        "center": space.center,
        "scale": space.scale,
        "basis": space.basis,
        "whitener": space.whitener,
        "sphere": space.sphere,
        "attributes": statistics.neighbors.attributes,
        "counts": statistics.counts,
        "means": statistics.means,
        "pile": predictor.pile,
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
        "temperature": predictor.plain.temperature,
        "adapted_temperature": predictor.adapted and predictor.adapted.temperature,
        "far_below": predictor.far_below,
        "novelty": [rule and asdict(rule) for rule in predictor.novelty],
        "log_jacobian": space.log_jacobian,
        "encoder": predictor.encoder and asdict(predictor.encoder),
        "class_words": predictor.class_words,
        "provenance": predictor.origin,
        "notices": predictor.notices,
        "edits": [_store_edit(edit, n, arrays) for n, edit in enumerate(predictor.edits)],
    }
    text = json.dumps(header, default=_plain)
    arrays["header"] = np.frombuffer(text.encode(), dtype=np.uint8)
    stream = io.BytesIO()
    present = {key: array for key, array in arrays.items() if array is not None}
    np.savez(stream, format_version=FORMAT_VERSION, **present)
    return stream.getvalue()


def read_model(path: Path) -> tuple[Predictor, dict[str, Any]]:
    """The model in a file of any version, and the options that `model_bytes` was given."""
    file = read_npz(path)
    if "format_version" not in file:
        raise InputError(f"{path.name} is not a bzsl model. Make one with `bzsl tune DATA --save`.")
    with reading(path, "a bzsl model"):
        if (version := int(file["format_version"])) > FORMAT_VERSION:
            raise InputError(
                f"{path.name} has format version {version}, and this bzsl reads up to version "
                f"{FORMAT_VERSION}. Upgrade bzsl to open it."
            )
        header = json.loads(file["header"].tobytes())
        predictor = _predictor(file, header)
        _try_out(predictor)
        return predictor, _options(file, header)


def _plain(value: Any) -> Any:
    """A NumPy scalar as JSON can hold it. Anything else that gets here is a class's label."""
    if isinstance(value, np.bool_ | np.integer | np.floating):
        return value.item()
    raise InputError(
        f"The class {value!r} cannot be saved. Label the classes with text or with numbers."
    )


def _label(stored: Any) -> Hashable:
    """A class's label as it was before JSON, which turns a tuple into a list."""
    return tuple(map(_label, stored)) if isinstance(stored, list) else stored


def _calibration_arrays(calibration: Calibration | None, prefix: str) -> dict[str, Any]:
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
    weight = float(file.get(f"{prefix}label_weight", 1))
    return Calibration(
        header[f"{prefix}temperature"], file[f"{prefix}adjustment"], evidence, weight
    )


def _store_edit(edit: Edit, number: int, arrays: dict[str, Any]) -> dict[str, Any]:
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
    values: dict[str, Any] = {
        name: _label(entry[name]) if name in entry else file[f"edit{number}_{name}"]
        for name in (field.name for field in fields(form))
    }
    return form(**values)


def _statistics(file: Stored, header: Stored, params: Params) -> ClassStatistics:
    """The class statistics, in whichever form the family keeps them."""
    form = family_of(params).form
    space = FeatureSpace(
        file["center"],
        file["scale"],
        file.get("basis"),
        file.get("whitener"),
        header["log_jacobian"],
        row_transform=effective(params).feature_transform,
        sphere=file.get("sphere"),
    )
    scatters = list(file["scatters"])
    if form.scatter != "diagonal":
        scatters = np.split(file["scatters"], file["scatter_rows"].cumsum()[:-1])
    neighbors = Neighbors(file["attributes"], file["counts"] > 0)
    return ClassStatistics(form, space, neighbors, file["counts"], file["means"], scatters)


def _predictor(file: Stored, header: Stored) -> Predictor:
    """The model. What an earlier version lacks is left at its default."""
    params = Params(**header["params"])
    numbered = [f"attribute {n + 1}" for n in range(file["attributes"].shape[1])]
    classes = pd.Index([_label(label) for label in header["classes"]])
    for_seen, for_unseen = (
        rule and NoveltyRule(**rule) for rule in header.get("novelty", (None, None))
    )
    encoder = header.get("encoder")
    return Predictor(
        trained=_statistics(file, header, params),
        params=params,
        attributes=pd.DataFrame(
            file["attributes"], classes, header.get("attribute_names", numbered)
        ),
        feature_names=tuple(header["feature_names"] or ()) or None,
        plain=_calibration(file, header, ""),
        adapted=_calibration(file, header, "adapted_") if "adapted_adjustment" in file else None,
        novelty=(for_seen, for_unseen),
        far_below=header["far_below"],
        encoder=encoder and EncoderRecord(**encoder),
        class_words=header.get("class_words"),
        origin=header["provenance"],
        from_file=True,
        pile=file.get("pile"),
        notices=tuple(map(str, header.get("notices", ()))),
        edits=tuple(_edit(file, entry, n) for n, entry in enumerate(header.get("edits", ()))),
    )


def _options(file: Stored, header: Stored) -> dict[str, Any]:
    """The stored options. For version 1 they are read off the arrays."""
    n_components: Components = file["basis"].shape[1] if "basis" in file else None
    options = {
        "n_components": n_components,
        "standardize": bool((file["scale"] != 1).any()),
        "calibrate": True,
        "sort_classes": None,
    }
    return {name: header.get("options", options)[name] for name in options}


def _try_out(predictor: Predictor) -> None:
    """One prediction shows whether the arrays fit together."""
    pile = Pile(predictor.trained.space.center[None], pd.DataFrame(index=[1]))
    answers = answers_of(predictor, pile, 1, 0.5 if predictor.trust else None)
    if not np.isfinite(answers.counts.expected).all():
        raise ValueError("its arrays give no finite score")
