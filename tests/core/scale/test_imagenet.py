"""Streamed, resumed and distributed runs, on simulated files."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.driver import running, unused_port
from benchmarks.simulated_imagenet import write_imagenet
from bzsl_core import Dataset, Explorer, InputError, Params
from bzsl_core.data import IMAGENET_PARAMS
from bzsl_core.scale import evaluation
from bzsl_core.scale.cluster import Runner, runner_at
from bzsl_core.scale.evaluation import count_hits, results_folder, run_name
from bzsl_core.scale.fitting import Moments
from bzsl_core.scale.imagenet import open_imagenet
from bzsl_core.scale.result import read_imagenet_result
from tests import oracles

RELEASED = Path(__file__).parents[2] / "released"
TIED = Params(covariance_type="tied", prototype_weight=1, unseen_bias=0.2, feature_transform="l2")
SIZES = {"seen": 12, "unseen": 30, "n_features": 12, "training_rows": 15, "test_rows": 400}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imagenet")
    write_imagenet(folder, **SIZES, vector_size=8)
    return folder


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(evaluation, "SHARD_VALUES", 120)
    monkeypatch.setattr(evaluation, "_CLASSES_AT_ONCE", 16)


def in_memory_hits(files, params, n_components):
    tests = [piece.read() for piece in files.tests]
    X_test, labels = (np.concatenate(parts) for parts in zip(*tests, strict=True))
    data = Dataset.from_arrays(*files.training.read(), X_test, labels, files.attributes)
    scores, hits = oracles.log_likelihood(data, params, n_components), []
    if params.covariance_type == "tied":
        scores, _ = oracles.tied_scores(data, params)
    for searched in (np.ones(42, bool), *(files.splits | data.seen)):
        ranked = np.argsort(-np.where(searched, scores, -np.inf), axis=1, kind="stable")
        found = [(ranked[:, :k] == labels[:, None]).any(axis=1) for k in (1, 5, 10)]
        hits.append([np.bincount(labels[each], minlength=42) for each in found])
    return np.array(hits)


@pytest.mark.parametrize(("kind", "n_components"), [("full", 8), ("full", None), ("diag", None)])
@pytest.mark.parametrize("by_column", [False, True])
@pytest.mark.usefixtures("small_pieces")
def test_streaming_gives_the_counts_of_memory(tmp_path, kind, n_components, by_column):
    write_imagenet(tmp_path, **SIZES, by_column=by_column, vector_size=8)
    files, params = open_imagenet(tmp_path), Params(covariance_type=kind, kappa1=1)
    tally = count_hits(files, params, n_components, Runner())
    np.testing.assert_array_equal(tally.hits, in_memory_hits(files, params, n_components))


@pytest.mark.usefixtures("small_pieces")
def test_the_tied_family_streams_with_its_additions(folder):
    files = open_imagenet(folder)
    tally = count_hits(files, TIED, None, Runner())
    np.testing.assert_array_equal(tally.hits, in_memory_hits(files, TIED, None))


@pytest.mark.parametrize(
    ("params", "name"),
    [
        (Params(), "574cab61bafcf5e7"),
        (Params(covariance_type="diag", b0=10), "a83f6a4ba773d3e7"),
        (Params(ablation="flat"), "c93c2010df9f9d89"),
        (Params(ablation="v2", prototype_weight=0.5), "cc816c523de16709"),
    ],
)
def test_a_run_has_the_name_that_the_first_release_gave_it(params, name):
    assert run_name(SimpleNamespace(files=()), params.replace(ties="order"), "auto") == name


def test_a_checkpoint_and_a_result_of_the_first_release_open(folder):
    files = open_imagenet(folder)
    results_folder().mkdir(parents=True)
    params = Params(ties="order")
    name = run_name(files, params, 8)
    shutil.copy(RELEASED / "imagenet_checkpoint.npz", results_folder() / f"{name}.npz")
    tally = count_hits(files, params, 8, runner=None)
    np.testing.assert_array_equal(tally.hits, in_memory_hits(files, params, 8))
    stored = read_imagenet_result(RELEASED / "imagenet_result.json")
    assert stored.params == params
    assert stored.splits["all"]["per_image"] == pytest.approx(tally.hits[0, :, 12:].sum(axis=1) / 4)


@pytest.mark.usefixtures("small_pieces")
@pytest.mark.parametrize("ties", ["closest", "order"])
def test_twins_are_ranked_by_the_tie_rule_as_in_memory(folder, ties):
    files, params = open_imagenet(folder), Params(n_neighbors=1, ties=ties)
    tests = [piece.read() for piece in files.tests]
    X_test, labels = (np.concatenate(parts) for parts in zip(*tests, strict=True))
    data = Dataset.from_arrays(*files.training.read(), X_test, labels, files.attributes)
    best = Explorer(data, None).log_likelihood(params).argmax(axis=1)
    hits = count_hits(files, params, None, Runner()).hits[0, 0]
    np.testing.assert_array_equal(hits, np.bincount(labels[best == labels], minlength=42))


def test_merging_is_stable_far_from_zero():
    rows = np.random.default_rng(0).normal(size=(90, 3))
    merged = Moments.of(rows[:1] + 1e8, "matrix").merged(Moments.of(rows[1:] + 1e8, "matrix"))
    np.testing.assert_allclose(merged.scatter, oracles.scatter(rows), atol=1e-5)


@pytest.mark.usefixtures("small_pieces")
def test_a_resumed_run_skips_what_was_done(folder):
    files, stages, shares = open_imagenet(folder), [], []

    def stop_halfway(share):
        if stages[-1] == "Scoring" and share > 0.5:
            raise KeyboardInterrupt
        if stages[-1] == "Scoring, resumed":
            shares.append(share)

    def run():
        def stage(name):
            stages.append(name)
            return stop_halfway

        return count_hits(files, Params(), 8, Runner(), stage)

    with pytest.raises(KeyboardInterrupt):
        run()
    np.testing.assert_array_equal(run().hits, in_memory_hits(files, Params(), 8))
    assert min(shares) > 0.4


@pytest.fixture
def cluster(tmp_path):
    pytest.importorskip("distributed")
    port = unused_port()
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    quiet = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    worker = [*dask, "worker", address, *quiet, "--no-nanny", "--nthreads=1"]
    with ExitStack() as stack:
        scheduler = [*dask, "scheduler", *quiet, f"--port={port}"]
        stack.enter_context(running(scheduler, port, stderr=subprocess.DEVNULL))
        workers = []
        for own_port in (unused_port(), unused_port()):
            command = [*worker, f"--worker-port={own_port}", f"--local-directory={tmp_path}"]
            workers.append(
                stack.enter_context(running(command, own_port, stderr=subprocess.DEVNULL))
            )
        yield address, workers


@pytest.mark.slow
@pytest.mark.usefixtures("small_pieces")
def test_a_cluster_that_loses_a_worker_gives_the_same(folder, cluster, bzsl, cache_dir):
    (address, workers), files = cluster, open_imagenet(folder)

    def stage(name):
        return lambda share: workers[0].kill() if name == "Scoring" else None

    with runner_at(address) as runner:
        tally = count_hits(files, Params(), 8, runner, stage)
        tied = count_hits(files, TIED, None, runner)
    np.testing.assert_array_equal(tied.hits, in_memory_hits(files, TIED, None))
    assert workers[0].poll() is not None
    np.testing.assert_array_equal(tally.hits, in_memory_hits(files, Params(), 8))

    distributed = bzsl.json("tune", "animals", "--scheduler", address)
    shutil.rmtree(cache_dir)
    assert distributed == bzsl.json("tune", "animals")


def test_the_command_gives_table_4(folder, bzsl):
    found, files = bzsl.json("eval", folder, "--pca", 8), open_imagenet(folder)
    hits = in_memory_hits(files, Params(**found["params"]), 8)
    assert found["splits"]["all"]["per_image"] == pytest.approx(hits[0, :, 12:].sum(axis=1) / 4)
    sizes = np.array([piece.stop for piece in files.tests[1:]])[files.splits[0, 12:]]
    per_class = 100 * (hits[1][:, files.splits[0]] / sizes).mean(axis=1)
    assert found["splits"]["hops2"]["per_class"] == pytest.approx(per_class)
    (stored,) = results_folder().glob("*.json")
    assert json.loads(json.dumps(read_imagenet_result(stored).as_json())) == found
    assert "Per class, searching the seen classes and the split's, on simulated" in bzsl(
        "eval", folder, "--pca", 8
    )


def test_a_truncated_shard_is_found_before_the_run(folder, tmp_path):
    shard = shutil.copytree(folder, tmp_path / "copy") / "res101_1crop_feature" / "40.bin"
    shard.write_bytes(shard.read_bytes()[:-8])
    with pytest.raises(InputError, match=r"40.bin cannot be read"):
        open_imagenet(tmp_path / "copy")


def test_a_result_at_another_pca_dimension_says_so_and_is_not_the_published_one(tmp_path):
    older = read_imagenet_result(RELEASED / "imagenet_result.json")
    published = replace(older, params=IMAGENET_PARAMS)
    (tmp_path / "run.json").write_text(json.dumps(replace(published, n_components=8).as_json()))
    reduced = read_imagenet_result(tmp_path / "run.json")
    assert (published.origin, reduced.origin) == ("published", "given")
    assert reduced.title == f"{published.title}, PCA = 8"
