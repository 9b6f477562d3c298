"""CorreGen as scikit-learn's users expect it."""

import copy
import pickle

import numpy as np
import pytest
from corregen import CorreGen, CorreGenWarning, audit
from numpy.testing import assert_allclose, assert_array_equal
from samples import ROWS, TOP, frames, generate, quick
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer


def test_a_fit_finds_the_classes_and_the_moved_pairs(sample, model):
    assert adjusted_rand_score(sample.classes, model.labels_) > 0.9
    assert model.match_probability_.shape == model.partner_.shape == (ROWS, 2)
    assert np.isnan(model.match_probability_[:, 0]).all()
    assert roc_auc_score(sample.origin == np.arange(ROWS), model.match_probability_[:, 1]) > 0.95
    assert model.view_weights_.sum() == pytest.approx(1)
    assert model.cluster_centers_.shape == (3, model.embedding_.shape[1])


def test_new_rows_are_assigned_embedded_and_audited(sample, model):
    new = generate(rows=90, seed=1)
    both = np.r_[model.labels_, model.predict(new.views)]
    assert adjusted_rand_score(np.r_[sample.classes, new.classes], both) > 0.9
    assert model.transform(new.views).shape == (90, len(model.get_feature_names_out()))
    match = model.audit(new.views).match_probability[:, 1]
    assert roc_auc_score(new.origin == np.arange(90), match) > 0.9
    assert model.predict([view[:1] for view in new.views]) == both[ROWS]


def test_markers_name_the_planted_column(sample):
    a, b = frames(sample.views)
    a["planted"] = 100.0 * (sample.classes == 1) + np.arange(ROWS) % 2
    model = quick().fit({"rna": a, "protein": b})
    cluster = np.bincount(model.labels_[sample.classes == 1]).argmax()
    markers = model.markers_
    first = markers[(markers["cluster"] == cluster) & (markers["view"] == "rna")][0]
    assert first["feature"] == "planted"
    assert first["mean_inside"] > 90


def test_the_count_is_chosen_by_default(sample):
    model = CorreGen(epochs=2, n_jobs=1).fit(sample.views)
    assert model.n_clusters_ == 3
    assert 3 in model.cluster_count_scores_


def test_presets_and_settings_reach_the_library(sample):
    given = {"hidden": (16, 8), "rho": np.float32(0.25), "audit": True, "random_state": 7}
    settings = quick(preset="paper", **given).fit(sample.views).settings_
    expected = {"hidden": "16,8", "rho": "0.25", "audit": "on", "seed": "7", "embedding": "128"}
    assert {key: settings[key] for key in expected} == expected


def test_settings_are_parameters():
    original = CorreGen(4, hidden=[8]).set_params(rho=0.1, n_jobs=2)
    params = clone(original).get_params()
    assert params == original.get_params()
    assert (params["n_clusters"], params["hidden"], params["rho"]) == (4, [8], 0.1)
    assert "rho=0.1" in repr(original)
    with pytest.raises(ValueError, match="nonsense"):
        original.set_params(nonsense=1)


def test_settings_are_attributes():
    estimator = CorreGen(epochs=3)
    assert estimator.epochs == 3
    estimator.epochs, estimator.audit = 5, False
    assert clone(estimator).get_params() == CorreGen(epochs=5, audit=False).get_params()
    assert callable(estimator.audit)
    assert not hasattr(estimator, "rho")


def test_pandas_output_has_the_ids(sample, model):
    a, b = frames(sample.views)
    estimator = quick().set_output(transform="pandas")
    assert estimator.fit_transform([a, b]).index.equals(a.index)
    with config_context(transform_output="pandas"):
        places = model.transform([a[::-1], b])
    assert list(places.columns) == list(model.get_feature_names_out())
    assert_allclose(places.loc[a.index], model.transform([a, b]), atol=1e-5)


def test_the_seed_decides_the_result(sample, model):
    assert_array_equal(clone(model).fit_predict(sample.views), model.labels_)
    assert_array_equal(clone(model).fit_transform(sample.views), model.embedding_)
    other = quick(random_state=np.random.RandomState(1)).fit(sample.views)
    assert not np.array_equal(other.embedding_, model.embedding_)


def test_it_ends_a_pipeline(sample, model):
    halves = FunctionTransformer(lambda table: [table[:, :24], table[:, 24:]])
    labels = make_pipeline(halves, quick()).fit_predict(np.hstack(sample.views))
    assert_array_equal(labels, model.labels_)


def test_like_keeps_the_numbers(sample, model):
    for seed in (1, 2, 3):
        refit = quick(random_state=seed).fit([view[::-1] for view in sample.views], like=model)
        assert np.mean(refit.labels_[::-1] == model.labels_) > 0.9
        assert np.mean(refit.predict(sample.views) == model.labels_) > 0.9


def test_like_may_have_another_first_view(sample):
    a, b = frames(sample.views)
    earlier = quick().fit({"a": a, "b": b})
    refit = quick().fit({"b": b.sample(frac=1, random_state=0), "a": a}, like=earlier)
    assert np.mean(refit.labels_ == earlier.labels_[a.index.get_indexer(refit.report_.index)]) > 0.8


def test_like_warns_of_clusters_that_do_not_correspond(model):
    with pytest.warns(CorreGenWarning) as caught:
        quick(12).fit(generate(class_count=12).views, like=model)
    assert any("hardly correspond" in str(warning.message) for warning in caught)


def test_copies_and_files_hold_the_whole_model(sample, model, tmp_path):
    model.save(tmp_path / "model.corregen")
    loaded = CorreGen.load(tmp_path / "model.corregen", n_jobs=1)
    for twin in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model), loaded):
        assert_array_equal(twin.transform(sample.views), model.transform(sample.views))
        assert_array_equal(twin.feature_names_in_[1], frames(sample.views)[1].columns)
        assert twin.n_clusters == 3


def test_a_model_of_the_first_release_opens():
    model = CorreGen.load(TOP / "tests/abi/version_1_graph.model")
    assert model.settings_["clustering"] == "graph"
    assert set(model.feature_names_in_) == {None}


def test_columns_go_by_their_names(sample, model):
    a, b = frames(sample.views)
    expected = model.transform([a, b])
    assert_array_equal(model.transform([a.iloc[:, ::-1], b]), expected)
    with pytest.warns(CorreGenWarning, match="view 1: the model does not know the column .more"):
        assert_array_equal(model.transform([a, b.assign(more=1.0)]), expected)
    with pytest.warns(CorreGenWarning, match="view 0: the column .x. is taken as the model.s .a3"):
        assert_array_equal(model.transform([a.rename(columns={"a3": "x"}), b]), expected)
    with pytest.raises(ValueError, match="a3"):
        model.predict([a.drop(columns=["a3", "a4", "a5"]), b])
    with pytest.raises(ValueError, match="fitted on 2 views, but 3"):
        model.predict([a, b, b])


def test_views_go_by_their_names(sample):
    a, b = sample.views
    model = quick().fit({"a": a, "b": b})
    assert_array_equal(model.transform({"b": b, "a": a}), model.transform([a, b]))
    with pytest.raises(ValueError, match="in another order than at the fit"):
        model.transform({"b": b, "c": a})


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"n_clusters": 0}, "n_clusters is a number from 1"),
        ({"n_clusters": 2.5}, "n_clusters is a number from 1"),
        ({"n_clusters": ROWS + 1}, str(ROWS + 1)),
        ({"preset": "best"}, "auto, compact, paper"),
        ({"epoch": 3}, "did you mean 'epochs'"),
        ({"rho": 2}, "rho"),
    ],
)
def test_bad_parameters_are_named(sample, params, message):
    model = quick(**params)
    with pytest.raises(ValueError, match=message):
        model.fit(sample.views)
    with pytest.raises(NotFittedError):
        model.predict(sample.views)


def test_bad_files_are_named(model, tmp_path):
    with pytest.raises(FileNotFoundError):
        CorreGen.load(tmp_path / "none")
    with pytest.raises(OSError, match="nowhere"):
        model.save(tmp_path / "nowhere/model")
    model.save(cut := tmp_path / "cut")
    cut.write_bytes(cut.read_bytes()[:-100])
    with pytest.raises(ValueError, match="cut: "):
        CorreGen.load(cut)


def test_doubts_are_warnings_at_the_callers_line(sample):
    noise = [np.random.default_rng(seed).normal(size=(ROWS, 10)) for seed in (0, 1)]
    noise[0][0] = noise[1][0] = np.nan
    with pytest.warns(CorreGenWarning) as caught:
        model = quick().fit(noise)
    said = " ".join(str(warning.message) for warning in caught)
    assert "say too little about each other" in said
    assert "absent from every view" in said
    assert model.labels_[0] == -1
    assert {warning.filename for warning in caught} == {__file__}
    with pytest.warns(CorreGenWarning, match="were not checked"):
        quick(audit=False).fit(sample.views)


@pytest.mark.parametrize("count", [2, 7])
def test_a_cut_is_a_copy_that_predicts_and_saves_its_own_clusters(sample, tmp_path, count):
    model = quick().fit(sample.views)
    before = model.labels_.copy()
    cut = model.cut(count)
    assert len(set(cut.labels_)) == len(cut.cluster_centers_) == cut.n_clusters_ == count
    cut.save(tmp_path / "cut.corregen")
    loaded = CorreGen.load(tmp_path / "cut.corregen")
    assert np.array_equal(loaded.predict(sample.views), cut.labels_)
    assert np.array_equal(loaded.cut(3).predict(sample.views), before)
    assert np.array_equal(model.predict(sample.views), before)


def test_one_view_alone_is_clustered(sample):
    model = CorreGen(3, n_jobs=1).fit(sample.views[:1])
    assert adjusted_rand_score(model.labels_, quick().fit_predict(sample.views)) > 0.95
    assert_array_equal(model.predict(sample.views[:1]), model.labels_)
    assert model.report_.to_frame().empty
    with pytest.raises(ValueError, match="two or more views"):
        audit(sample.views[:1])
