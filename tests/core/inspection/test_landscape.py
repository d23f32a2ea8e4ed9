from itertools import combinations

import numpy as np
import pytest

from bzsl_core import Explorer, InputError, Params
from bzsl_core.inspection import Landscape
from tests.samples import toy

FIELDS = ["n_neighbors", "m_ratio", "s", "kappa0", "kappa1"]


@pytest.fixture(scope="module")
def landscape(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BZSL_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        return Explorer(toy(), None).landscape(Params(), "test")


def test_every_cell_is_what_evaluate_gives(landscape):
    table, explorer = landscape.to_frame(), Explorer(toy(), None)
    assert list(table) == [*FIELDS, "U", "S", "H"]
    assert len(table.drop_duplicates(FIELDS)) == 6000
    for cell in table.to_dict("records"):
        result = explorer.evaluate(Params(**{name: cell[name] for name in FIELDS}))
        assert (cell["U"], cell["S"], cell["H"]) == (result.unseen, result.seen, result.harmonic)


def test_the_shares_are_those_of_the_definitions(landscape):
    table = landscape.to_frame()
    whole = table["H"].var(ddof=0) / 100

    def of_means(*fields):
        return table.groupby(list(fields))["H"].mean().var(ddof=0) / whole

    shares, pairs = landscape.importance(), landscape.interactions()
    for name in FIELDS:
        along = table.groupby([each for each in FIELDS if each != name])["H"].var(ddof=0)
        assert shares.loc[name].tolist() == pytest.approx([of_means(name), along.mean() / whole])
    expected = {
        (a, b): of_means(a, b) - of_means(a) - of_means(b) for a, b in combinations(FIELDS, 2)
    }
    assert {(a, b): share for a, b, share in pairs.to_numpy()} == pytest.approx(expected)
    assert pairs["share"].is_monotonic_decreasing


def test_the_frontier_holds_the_settings_that_no_other_beats(landscape):
    points = set(map(tuple, landscape.to_frame()[["U", "S"]].to_numpy()))
    unbeaten = [
        p for p in points if not any(q != p and min(np.subtract(q, p)) >= 0 for q in points)
    ]
    assert list(map(tuple, landscape.frontier()[["U", "S"]].to_numpy())) == sorted(unbeaten)


def test_a_stopped_landscape_is_stored_and_goes_on_from_there(landscape):
    def stop(share):
        if share > 0.25:
            raise KeyboardInterrupt

    partial, shares = Landscape(), []
    with pytest.raises(KeyboardInterrupt):
        Explorer(toy(), None).landscape(Params(s=9), "test", progress=stop, into=partial)
    assert not partial.finished
    assert partial.importance().loc["n_neighbors", "total"] == 0  # Only K = 1 is whole.
    resumed = Explorer(toy(), None).landscape(Params(), "test", progress=shares.append)
    assert shares[0] > 0.25
    assert resumed.scores == landscape.scores
    assert not Explorer(toy(), None).stored_landscape(Params(alpha=1), "test").scores


@pytest.mark.parametrize(
    ("family", "fields"),
    [
        ("tied", {"n_neighbors", "kappa0", "kappa1", "shrinkage", "unseen_bias"}),
        ("diag", {"n_neighbors", "kappa0", "kappa1", "a0", "s"}),
    ],
)
def test_the_grid_is_over_what_the_family_reads_and_large_even_with_few_classes(family, fields):
    found = Explorer(toy(sizes=(9,) * 4)).stored_landscape(Params(covariance_type=family))
    assert found.axes.keys() == fields
    assert found.size >= 3000
    assert "κ1 from " in str(found.provenance)


def test_a_model_without_settings_has_no_landscape():
    with pytest.raises(InputError, match="no settings"):
        Explorer(toy(features=3)).landscape(Params(covariance_type="nearest"))


def test_the_outline_holds_the_cells_whose_paired_interval_reaches_the_best():
    explorer = Explorer(toy(), None)
    grid = explorer.heat_map(Params(), "kappa1", "n_neighbors", rows="test")
    best, like = grid.answers[np.ravel_multi_index(grid.best, (5, 13))], grid.like_best().ravel()
    highs = np.array([cell.change_from(best)["H"][1] for cell in grid.answers])
    is_clear = np.abs(highs) > 0.5  # The two bootstraps draw different resamples.
    np.testing.assert_array_equal(like[is_clear], highs[is_clear] > 0)
    assert 1 < like.sum() < like.size
