import pickle

import anndata
import corregen
import numpy as np
import pandas as pd
import pytest
from samples import ROWS, frames, generate, quick
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

DONORS = np.array(["a", "b", "c"])[np.arange(ROWS) * 3 // ROWS]


@pytest.fixture(scope="module")
def study():
    sample, random = generate(moved=0), np.random.default_rng(4)
    shifts = [
        random.normal(0, 25, (3, view.shape[1])).repeat(ROWS // 3, 0) for view in sample.views
    ]
    return frames(
        [view + shift for view, shift in zip(sample.views, shifts, strict=True)]
    ), sample.classes


def test_a_batch_is_a_list_a_series_or_a_column_of_obs(study):
    views, classes = study
    model = quick().fit(views, batch=list(DONORS))
    assert adjusted_rand_score(classes, model.labels_) > 0.97
    assert [(batch.name, batch.rows, batch.state) for batch in model.report_.batches] == [
        (name, 100, "corrected") for name in "abc"
    ]

    by_id = pd.Series(DONORS, views[0].index)
    assert np.array_equal(model.predict(views, batch=by_id[::-1]), model.labels_)
    cells = [anndata.AnnData(view.astype("f4"), dtype="f4") for view in views]
    cells[1].obs["donor"] = DONORS
    assert np.array_equal(model.predict(cells, batch="donor"), model.labels_)
    assert corregen.audit(cells, batch="donor").batches[2].mismatch_rate[1] < 0.05


@pytest.mark.parametrize(
    ("batch", "cause"),
    [
        ("donor", "no view has a column"),
        (["a"], "1 values, but there are 300"),
        ([None] * ROWS, "no value"),
        (pd.Series(["a"], ["x"]), "shares no id"),
    ],
)
def test_a_bad_batch_is_refused(study, batch, cause):
    with pytest.raises(ValueError, match=cause):
        corregen.audit(study[0], batch=batch)


def test_a_new_donor_gets_labels_also_with_a_view_or_a_column_lacking(study):
    views, classes = study
    known, new = (
        {name: view[part] for name, view in zip("xy", views, strict=True)}
        for part in (slice(200), slice(200, None))
    )
    model = (
        quick().fit(known, batch=DONORS[:200]).keep_labels(known, classes[:200], batch=DONORS[:200])
    )
    model = pickle.loads(pickle.dumps(model))

    def accuracy(query):
        return np.mean(
            model.assign(query, batch=DONORS[200:]).to_frame()["label"] == classes[200:].astype(str)
        )

    assert accuracy(new) > 0.97
    with pytest.warns(corregen.CorreGenWarning) as heard:
        assert accuracy({"y": new["y"]}) > 0.9
        assert accuracy(new | {"x": new["x"].drop(columns="a3")}) > 0.9
        fewer = new["x"].iloc[:, 1:]
        assert (
            accuracy(
                new | {"x": corregen.View(sparse.csr_matrix(fewer), fewer.index, fewer.columns)}
            )
            > 0.9
        )
    assert {"lacking_view", "lacking_columns"} <= {warning.message.code for warning in heard}
