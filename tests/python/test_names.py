"""A fit knows its views and columns again, also from its file."""

import pickle

import corregen
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from samples import frames, generate, quick
from sklearn.exceptions import NotFittedError
from threadpoolctl import threadpool_limits


def test_a_saved_model_and_audit_keep_their_names(sample, tmp_path):
    a, b = map(pd.DataFrame, sample.views)  # the columns' names are numbers
    turned = {"b": b.iloc[:, ::-1], "a": a.sample(frac=1, axis=1, random_state=0)}
    model, report = quick().fit({"a": a, "b": b}), corregen.audit({"a": a, "b": b}, n_jobs=1)
    model.save(tmp_path / "model")
    report.auditor.save(tmp_path / "audit")
    assert_array_equal(corregen.CorreGen.load(tmp_path / "model").predict(turned), model.labels_)
    auditor = corregen.Auditor.load(tmp_path / "audit", n_jobs=1)
    assert_array_equal(auditor.audit(turned).partner, report.partner)
    assert_array_equal(auditor.score(b, a, ("b", "a")), report.auditor.score(b, a, (1, 0)))


def test_a_pickle_of_format_2_keeps_its_names(sample):
    a, b = frames(sample.views)
    model, report = quick().fit(sample.views), corregen.audit(sample.views, n_jobs=1)
    model._view_names = report.auditor._view_names = ["a", "b"]
    report.auditor._features = [list(a), list(b)]
    model, auditor = pickle.loads(pickle.dumps((model, report.auditor)))
    assert_array_equal(model.predict({"b": b, "a": a}), model.labels_)
    assert_array_equal(auditor.audit({"b": b, "a": a.iloc[:, ::-1]}).partner, report.partner)


@pytest.mark.parametrize("order", [(1, 0, 2), (1, 2, 0)])
def test_nameless_views_in_another_order_are_refused(order):
    views = generate(columns=(20, 20, 20)).views
    model, auditor = quick().fit(views), corregen.audit(views, n_jobs=1).auditor
    for call in (model.predict, auditor.audit):
        with pytest.raises(ValueError, match="seem to be in another order"):
            call([views[v] for v in order])
    assert len(model.predict([view + 1000 for view in views])) == len(views[0])


def test_a_view_that_is_none_is_absent(sample, model):
    a, b = frames(sample.views)
    assert_array_equal(model.transform([a, None]), model.transform([a, b * np.nan]))
    assert_array_equal(model.predict([None, b]), model.predict([a * np.nan, b]))
    with pytest.raises(ValueError, match="only after the fit"):
        quick().fit([a, None])


def test_ids_are_compared_as_text(sample):
    a, b = map(pd.DataFrame, sample.views)
    expected = corregen.audit([a, b], n_jobs=1).partner
    for other in (b.rename(index=str), b.rename(index=float)):
        assert_array_equal(corregen.audit([a, other[::-1]], n_jobs=1).partner, expected)


def test_scikit_learn_is_told_the_truth(model):
    if hasattr(model, "_get_tags"):  # before scikit-learn 1.6
        assert model._get_tags()["allow_nan"] and "sparse" in model._get_tags()["X_types"]
    else:
        assert model.__sklearn_tags__().input_tags.allow_nan
        assert model.__sklearn_tags__().input_tags.sparse
    assert_array_equal(model.get_feature_names_out(["a0"]), model.get_feature_names_out())
    with pytest.raises(NotFittedError):
        quick().get_feature_names_out()


def test_a_limit_on_threads_is_followed(sample):
    with threadpool_limits(1):
        assert quick(n_jobs=None).fit(sample.views).settings_["threads"] == "1"
