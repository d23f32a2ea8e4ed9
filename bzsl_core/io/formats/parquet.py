"""Parquet tables."""

import json
from collections.abc import Iterator
from functools import reduce
from pathlib import Path, PureWindowsPath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from ...support.errors import InputError
from ...support.files import reading
from ...support.types import Ints
from .. import limits
from .cell_table import Address, CellTable

_VALUES_AT_ONCE = 2_000_000
_BYTES_AT_ONCE = 2**27
_ROWS_AT_ONCE = 50_000
_TEXT_TYPES = ("string", "large_string", "string_view")
_BINARY_TYPES = ("binary", "large_binary", "binary_view")


def runs(path: Path, address: Address, stream: bool) -> Iterator[CellTable]:
    """The table in runs of rows, without those that are wholly empty."""
    with (
        reading(path, "a table"),
        parquet.ParquetFile(path, buffer_size=2**16, pre_buffer=False) as file,
    ):
        metadata = file.metadata
        groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
        # A list column holds many values a row.
        n_values = sum(g.column(c).num_values for g in groups for c in range(g.num_columns))
        size = sum(group.total_byte_size for group in groups)
        limits.check_width(metadata.num_columns, path.name)
        if not stream:
            limits.require_at_most(metadata.num_rows, limits.MAX_ROWS, "rows", path.name)
            limits.require_at_most(n_values, limits.MAX_VALUES, "values", path.name)
            limits.require_at_most(size, limits.MAX_UNPACKED_BYTES, "bytes unpacked", path.name)
        schema = file.schema_arrow
        header = ["" if name.startswith("__index_level_") else name for name in schema.names]
        share = min(_VALUES_AT_ONCE / max(1, n_values), _BYTES_AT_ONCE / max(1, size))
        codes, done, is_empty = _class_names(schema), 0, True
        for batch in file.iter_batches(max(1, min(_ROWS_AT_ONCE, int(share * metadata.num_rows)))):
            numbers = done + 1 + np.arange(len(batch))
            done += len(batch)
            columns = list(map(_plain, batch.columns))
            kept = pc.invert(reduce(pc.and_, (pc.is_null(c, nan_is_null=True) for c in columns)))
            if not kept.true_count:
                continue
            is_empty, numbers, photos = False, numbers[np.asarray(kept)], {}
            columns = [pa.chunked_array([column.filter(kept)]) for column in columns]
            for position, column in enumerate(columns):
                if found := _photos(column, path.stem, numbers):
                    columns[position], photos[position] = found
            yield CellTable(address, header, columns, numbers, photos=photos, codes=codes)
    if is_empty:
        raise InputError(f"{path.name} has no rows below its header. Add at least one.")


def _plain(column: pa.Array) -> pa.Array:
    """A column with categories spelled out, and with one type for texts and one for bytes."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_struct(column.type) and column.type.num_fields:
        fields = list(map(_plain, column.flatten()))
        return pa.StructArray.from_arrays(fields, [field.name for field in column.type])
    if str(column.type) in _BINARY_TYPES:
        return column.cast(pa.large_binary())
    return column.cast(pa.large_string()) if str(column.type) in _TEXT_TYPES else column


def _photos(
    column: pa.ChunkedArray, file: str, numbers: Ints
) -> tuple[pa.ChunkedArray, pa.ChunkedArray] | None:
    """The names and contents of a column of files: bytes, or records of `bytes` and `path`."""
    is_record = pa.types.is_struct(column.type)
    fields = {f.name: pc.struct_field(column, [f.name]) for f in column.type} if is_record else {}
    contents = fields.get("bytes", column)
    if contents.type != pa.large_binary() and "bytes" not in fields:
        return None
    paths = fields["path"].to_pylist() if "path" in fields else [None] * len(column)
    rows = zip(paths, numbers, contents.is_null().to_pylist(), strict=True)
    names = [
        path if is_elsewhere else PureWindowsPath(path or f"{file}, row {number}").name
        for path, number, is_elsewhere in rows
    ]
    return pa.chunked_array([names], pa.large_string()), contents.cast(pa.large_binary())


def _class_names(schema: pa.Schema) -> dict[int, dict[str, str]]:
    """For each column of codes, the names that Hugging Face's `datasets` keeps in the schema."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        described = {schema.names.index(name): kind for name, kind in features.items()}
        listed = {
            column: kind.get("feature", kind).get("names")
            for column, kind in described.items()
            if isinstance(kind, dict) and isinstance(kind.get("feature", kind), dict)
        }
    except (AttributeError, KeyError, TypeError, ValueError):
        return {}
    # The code of a row with no class is -1.
    return {
        column: {str(code): str(name) for code, name in enumerate(["", *names], -1)}
        for column, names in listed.items()
        if isinstance(names, list)
    }
