import pytest

from tests.samples import as_tables, toy, write_tables


@pytest.fixture
def tables():
    """The samples and attributes of `toy()`, to be edited and saved."""
    return as_tables(toy())


@pytest.fixture
def folder(tmp_path, tables):
    return write_tables(tmp_path / "data", *tables)
