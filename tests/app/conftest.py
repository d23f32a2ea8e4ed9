import pytest


@pytest.fixture(scope="session", autouse=True)
def no_test_sees_the_users_kept_work(tmp_path_factory):
    """Covers the hosts that fixtures of a wider scope than one test make."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BZSL_DATA_DIR", str(tmp_path_factory.mktemp("kept")))
        yield


@pytest.fixture(autouse=True)
def kept_dir(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("kept")
    monkeypatch.setenv("BZSL_DATA_DIR", str(folder))
    return folder
