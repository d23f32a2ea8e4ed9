"""The feature space: rows transformed, centred, scaled, reduced by PCA, and whitened.

PCA is principal component analysis. Shapes: N rows, F features, P principal components, and D
dimensions after whitening.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from ..data.names import listed
from ..support.errors import InputError
from ..support.parallel import blocks, for_each
from ..support.types import Components, Floats

MAX_AUTO_COMPONENTS = 500
MAX_DIMENSION = 4096
_ROWS_AT_ONCE = 512
_LAPACK_BLOCK = 64  # the most columns that its blocked routines take at once
_SINGULAR = 1e-11  # An eigenvalue this far below the largest is rounding error.
_CROWDED = 0.7  # Past this share of N − C dimensions, Σ̄ is too poorly known to whiten by.


@dataclass(frozen=True)
class FeatureSpace:
    """The map x ↦ ((row_transform(x) − center) / scale) · basis · whitener.

    The transform and either matrix may be absent. Adding `log_jacobian` to a log-density here
    gives the log-density before whitening.
    """

    center: Floats  # (F,)
    scale: Floats  # (F,)
    basis: Floats | None = None  # (F, P) principal axes
    whitener: Floats | None = None  # (P, D)
    log_jacobian: float = 0.0
    notices: tuple[str, ...] = ()
    warning: str = ""
    row_transform: str | None = None
    sphere: Floats | None = None  # (D,) what v̄·I becomes here, if `along_axes_of_sphere` was used

    @property
    def dimension(self) -> int:
        """D, the dimension that rows are mapped to."""
        matrices = self._matrices
        return matrices[-1].shape[1] if matrices else len(self.center)

    @property
    def _matrices(self) -> list[Floats]:
        """Those of the two matrices that are present."""
        return [matrix for matrix in (self.basis, self.whitener) if matrix is not None]

    def transform(self, features: Floats) -> Floats:
        """(N, F) → (N, D), in float64."""
        mapped = np.empty((len(features), self.dimension))

        def fill(rows: slice) -> None:
            block = transformed(features[rows], self.row_transform) - self.center
            block /= self.scale
            for matrix in self._matrices:
                block = block @ matrix
            mapped[rows] = block

        for_each(fill, blocks(len(features), _ROWS_AT_ONCE))
        return mapped

    def unwhitener(self) -> Floats | None:
        """(D, P): back to the coordinates before whitening, where variance has its usual sense."""
        if self.whitener is None:
            return None
        # Rows of equal length keep a feature in tiny units from swamping the others.
        lengths = np.linalg.norm(self.whitener, axis=1)
        lengths[lengths == 0] = 1
        return np.linalg.pinv(self.whitener / lengths[:, None]) / lengths


def checked_components(n_components: object) -> Components:
    """The PCA dimension as a number, "auto" or None, or an InputError."""
    if n_components is None:
        return None
    if isinstance(n_components, str) and n_components == "auto":
        return "auto"
    if isinstance(n_components, Integral) and int(n_components) >= 1:
        return int(n_components)
    raise InputError(
        f"The PCA dimension is {n_components!r}. Use a whole number of at least 1, 'auto', or "
        "no PCA (None in Python, 0 in a flag)."
    )


def components_to_keep(
    n_components: Components, whitens: bool, n_features: int, spare_rows: int
) -> int | None:
    """The PCA dimension, or None to skip PCA. `spare_rows` is N − C, the rank that Σ̄ can reach."""
    asked = n_features if n_components is None else n_components
    if whitens and asked != "auto" and min(asked, n_features) > MAX_DIMENSION:
        raise InputError(
            f"A full covariance is limited to {MAX_DIMENSION} dimensions. "
            "Keep fewer with PCA, or use the diagonal model."
        )
    if n_components is None or (n_components == "auto" and not whitens):
        return None
    if n_components == "auto":
        n_components = max(1, min(MAX_AUTO_COMPONENTS, spare_rows // 3))
    # A mere rotation leaves the full model as it is, and would blur features in small units.
    if n_components >= n_features and whitens:
        return None
    return min(n_components, n_features)


def crowding_warning(dimension: int, spare_rows: int) -> str:
    """A warning if the training rows are too few for this dimension, and else ""."""
    if dimension <= max(1, _CROWDED * spare_rows):
        return ""
    return (
        f"{dimension} dimensions is close to or above the {spare_rows} that the training rows can "
        "support, so the shared covariance is almost singular and H may collapse. "
        f"Keep about {max(1, spare_rows // 3)} with PCA, or use 'auto'."
    )


def principal_axes(scatter: Floats, count: int) -> Floats:
    """The `count` leading eigenvectors of a scatter matrix, as columns, less any null ones."""
    if len(scatter) == 1:
        return np.ones((1, 1))
    # These are the steps of LAPACK's dsyevd: scatter = QTQᵀ, and the eigenvectors of the
    # tridiagonal T. But Q then turns only the wanted ones, which saves a third of the time.
    workspace = _LAPACK_BLOCK * (len(scatter) + _LAPACK_BLOCK + 1)
    reflectors, diagonal, beside, factors, _ = lapack.dsytrd(scatter.T, lower=True, lwork=workspace)
    values, vectors = linalg.eigh_tridiagonal(diagonal, beside)
    real = np.count_nonzero(values > _SINGULAR * values[-1])
    axes = np.ascontiguousarray(vectors[:, ::-1][:, : max(1, min(count, real))])
    axes[1:] = lapack.dormqr("L", "N", reflectors[1:, :-1], factors, axes[1:], workspace)[0]
    return axes


def principal_axes_of_rows(centered: Floats, count: int) -> Floats:
    """Exact PCA, through the Gram matrix when that is the smaller one."""
    if len(centered) >= centered.shape[1]:
        return principal_axes(centered.T @ centered, count)
    axes = centered.T @ principal_axes(centered @ centered.T, count)
    return axes / np.maximum(np.linalg.norm(axes, axis=0), np.finfo(float).tiny)


def whitening(covariance: Floats, magnitude: Floats) -> tuple[Floats, float, list[int]]:
    """W with WᵀΣ̄W = I, the log-Jacobian −½·log|Σ̄|, and the columns that do not vary.

    Singular directions are judged on the correlation matrix, and a column's deviation against
    its own `magnitude`, so that units play no part.
    """
    deviation = np.sqrt(np.diag(covariance))
    varies = deviation > _SINGULAR * magnitude
    require_variation(bool(varies.any()))
    deviation = deviation[varies]
    correlation = covariance[np.ix_(varies, varies)] / np.outer(deviation, deviation)
    values, vectors = linalg.eigh(correlation, driver="evd")
    kept = values > _SINGULAR * values[-1]
    whitener = np.zeros((len(covariance), kept.sum()))
    whitener[varies] = vectors[:, kept] / np.sqrt(values[kept]) / deviation[:, None]
    log_jacobian = -np.log(deviation).sum() - 0.5 * np.log(values[kept]).sum()
    return whitener, float(log_jacobian), np.flatnonzero(~varies).tolist()


def along_axes_of_sphere(whitener: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """The whitener W turned so that Wᵀ(v̄·I)W is diagonal too, and that (D,) diagonal.

    v̄ is the mean of the diagonal of Σ̄, the `covariance`.
    """
    # Σ̄W undoes W. Working with it keeps a feature in tiny units from swamping the others.
    inverse = covariance @ whitener
    variances, axes = linalg.eigh(inverse.T @ inverse, driver="evd")
    variances = np.maximum(variances, np.finfo(float).eps * variances[-1])
    return whitener @ axes, np.diag(covariance).mean() / variances


def require_variation(any_feature_varies: bool) -> None:
    """Refuse data that has no covariance to learn."""
    if not any_feature_varies:
        raise InputError(
            "No feature varies within a seen class, so there is no covariance to learn. "
            "Give at least one class two different training rows."
        )


def dropped_columns_notice(columns: Sequence[int], names: Sequence[str] | None) -> str:
    """The notice that names the constant columns."""
    dropped = [repr(names[column]) if names else f"column {column + 1}" for column in columns]
    return f"Dropped, as constant within every seen class: {listed(dropped, 20)}."


def parse_components(text: str) -> Components:
    """Read the PCA dimension from a flag or a link, where 0 means no PCA."""
    is_number = text.isascii() and text.isdigit() and len(text) < 10
    return checked_components((int(text) or None) if is_number else text)


def transformed(features: Floats, transform: str | None) -> Floats:
    """(N, F) rows as they are (None), at unit length ("l2"), or as sign(x)·√|x| at unit length."""
    if transform is None:
        return features
    rows = features.astype(np.float64)
    if transform == "sqrt":
        np.sqrt(np.abs(rows, out=rows), out=rows)
        np.copysign(rows, features, out=rows)
    lengths = np.sqrt(np.vecdot(rows, rows))[:, None]
    rows /= np.where(lengths > 0, lengths, 1)
    return rows


def center_and_scale(rows: Floats, standardize: bool) -> tuple[Floats, Floats]:
    """Each column's mean, and its standard deviation if `standardize` (else 1). Both are (F,)."""
    # A constant column must centre to exactly zero, or scaling would blow its rounding error up.
    constant = rows.min(axis=0) == rows.max(axis=0)
    center = np.where(constant, rows[0], rows.mean(axis=0, dtype=np.float64))
    if not standardize:
        return center, np.ones_like(center)
    return center, np.where(constant, 1.0, (rows - center).std(axis=0))
