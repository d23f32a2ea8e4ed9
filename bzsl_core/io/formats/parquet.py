"""Parquet tables."""

from collections.abc import Iterator
from functools import reduce
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from ...support.errors import InputError
from .. import limits
from .cell_table import CellTable

_VALUES_AT_ONCE = 2_000_000
_ROWS_AT_ONCE = 50_000


def chunks(path: Path, stream: bool = False) -> Iterator[CellTable]:
    """The table in runs of rows, without those that are wholly empty."""
    with parquet.ParquetFile(path, buffer_size=2**16, pre_buffer=False) as file:
        metadata = file.metadata
        groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
        # A list column holds many values a row.
        n_values = sum(g.column(c).num_values for g in groups for c in range(g.num_columns))
        limits.check_width(metadata.num_columns, path.name)
        if not stream:
            limits.require_at_most(metadata.num_rows, limits.MAX_ROWS, "rows", path.name)
            limits.require_at_most(n_values, limits.MAX_VALUES, "values", path.name)
            size = sum(group.total_byte_size for group in groups)
            limits.require_at_most(
                size, limits.MAX_UNPACKED_BYTES, "bytes when unpacked", path.name
            )
        names = file.schema_arrow.names
        header = ["" if name.startswith("__index_level_") else name for name in names]
        n_rows = min(_ROWS_AT_ONCE, _VALUES_AT_ONCE * metadata.num_rows // max(1, n_values))
        done, is_empty = 0, True
        for batch in file.iter_batches(max(1, n_rows)):
            numbers = done + 1 + np.arange(len(batch))
            done += len(batch)
            kept = pc.invert(
                reduce(pc.and_, (pc.is_null(c, nan_is_null=True) for c in batch.columns))
            )
            if kept.true_count:
                is_empty = False
                columns = [_plain(column) for column in batch.filter(kept).columns]
                yield CellTable((path.name,), header, columns, numbers[np.asarray(kept)])
    if is_empty:
        raise InputError(f"{path.name} has no rows below its header. Add at least one.")


def _plain(column: pa.Array) -> pa.ChunkedArray:
    """A column with categories spelled out, and text in the one type that other tables use."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_string(column.type):
        column = column.cast(pa.large_string())
    return pa.chunked_array([column])
