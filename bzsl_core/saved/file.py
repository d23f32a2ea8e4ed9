"""The model file: an .npz of plain arrays and one JSON header. docs/formats.md describes it."""

import io
import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ..families.registry import effective, family_of
from ..io.arrays import Arrays, read_npz
from ..model.meta_classes import Neighbors
from ..model.space import FeatureSpace
from ..model.statistics import ClassStatistics
from ..params.fields import Params
from ..support.errors import InputError
from ..support.files import reading
from .model import FittedModel

FORMAT_VERSION = 1


def model_bytes(model: FittedModel) -> bytes:
    statistics, space = model.statistics, model.statistics.space
    header = {
        "params": asdict(model.params),
        "classes": model.classes,
        "feature_names": model.feature_names,
        "temperature": model.temperature,
        "far_below": model.far_below,
        "log_jacobian": space.log_jacobian,
        "provenance": model.provenance,
    }
    scatters = [np.atleast_2d(scatter) for scatter in statistics.scatters]
    arrays: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "header": np.frombuffer(json.dumps(header).encode(), dtype=np.uint8),
        "center": space.center,
        "scale": space.scale,
        "basis": space.basis,
        "whitener": space.whitener,
        "sphere": space.sphere,
        "attributes": statistics.neighbors.attributes,
        "counts": statistics.counts,
        "means": statistics.means,
        "scatters": np.vstack(scatters),
        "scatter_rows": [len(scatter) for scatter in scatters],
        "adjustment": model.adjustment,
    }
    stream = io.BytesIO()
    np.savez(stream, **{key: array for key, array in arrays.items() if array is not None})
    return stream.getvalue()


def load_model(path: str | os.PathLike[str]) -> FittedModel:
    """Open a model saved by `--save` or downloaded from the dashboard."""
    file = read_npz(Path(path))
    if "format_version" not in file:
        raise InputError(f"{file.file} is not a bzsl model. Make one with `bzsl tune DATA --save`.")
    with reading(Path(path), "a bzsl model"):
        if (version := int(file["format_version"])) > FORMAT_VERSION:
            raise InputError(
                f"{file.file} has format version {version}, and this bzsl reads up to version "
                f"{FORMAT_VERSION}. Upgrade bzsl to open it."
            )
        model = _from_arrays(file)
        # One prediction shows whether the arrays fit together.
        if not np.isfinite(model.predict_proba(file["center"][None])).all():
            raise ValueError("its arrays give no finite score")
    return model


def _from_arrays(file: Arrays) -> FittedModel:
    header = json.loads(file["header"].tobytes())
    params = Params(**header["params"])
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
    if family_of(params).form.scatter != "diagonal":
        scatters = np.split(file["scatters"], file["scatter_rows"].cumsum()[:-1])
    neighbors = Neighbors(file["attributes"], file["counts"] > 0)
    return FittedModel(
        classes=tuple(header["classes"]),
        statistics=ClassStatistics(
            family_of(params).form, space, neighbors, file["counts"], file["means"], scatters
        ),
        params=params,
        feature_names=tuple(header["feature_names"] or ()) or None,
        temperature=header["temperature"],
        adjustment=file["adjustment"],
        far_below=header["far_below"],
        provenance=header["provenance"],
    )
