"""A repair changes no value, and gives back the kind of thing that it was given."""

import anndata
import corregen
import mudata
import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
import torch
from numpy.testing import assert_array_equal
from samples import ROWS, frames, generate

pytestmark = pytest.mark.filterwarnings("ignore::corregen.CorreGenWarning")
LARGE = 2**62 + np.arange(ROWS)


@pytest.fixture(scope="module")
def views(sample):
    """Row 0 of view 1 is a copy, so its sample has no partner."""
    a, b = sample.views
    return [a, np.r_[b[1:2], b[1:]]]


@pytest.fixture(scope="module")
def report(views):
    report = corregen.audit(views, n_jobs=1)
    assert (report.partner[:, 1] < 0).any()
    return report


def repaired(report, thing):
    return report.repair([thing, thing])[1]


def expected(report, values):
    return [None if row < 0 else values[row] for row in report.partner[:, 1]]


def test_large_integers_and_dates_keep_their_values(report):
    assert repaired(report, LARGE).tolist() == expected(report, LARGE)
    dates = np.datetime64("2020-01-01", "ns") + np.arange(ROWS)
    assert repaired(report, dates).dtype == dates.dtype
    assert repaired(report, dates).tolist() == expected(report, dates.tolist())
    frame = repaired(report, pd.DataFrame({"x": 0.5, "large": LARGE, "unsigned": np.uint64(LARGE)}))
    for column in (frame["large"], frame["unsigned"], repaired(report, pd.Series(LARGE))):
        assert column.to_numpy(object, na_value=None).tolist() == expected(report, LARGE)
    with pytest.raises(ValueError, match="drop=True"):
        repaired(report, torch.tensor(LARGE))


@pytest.mark.parametrize("layout", ["to_sparse", "to_sparse_csr"])
def test_a_sparse_tensor_stays_sparse(report, views, layout):
    tensor = getattr(torch.tensor(views[1]), layout)()
    mended = repaired(report, tensor)
    assert mended.layout == tensor.layout
    assert_array_equal(mended.to_dense(), np.nan_to_num(repaired(report, views[1])))


@pytest.mark.parametrize("make", [pd.DataFrame, polars.DataFrame, pyarrow.table])
def test_a_table_keeps_its_kind_and_its_ids(views, report, make):
    a = make({"id": LARGE, "vector": views[0].tolist()})
    b = make({"vector": views[1][::-1].tolist(), "id": LARGE[::-1].copy()})
    by_id = corregen.audit([a, b], n_jobs=1)
    assert_array_equal(by_id.partner, report.partner)
    mended = by_id.repair([a, b])[1]
    assert type(mended) is type(b)
    assert_array_equal(np.asarray(mended["id"]), LARGE)
    for vector, row in zip(np.asarray(mended["vector"]), report.partner[:, 1], strict=True):
        assert list(vector) == list(views[1][row]) if row >= 0 else pd.isna(vector)


@pytest.mark.parametrize("make", [pd.DataFrame, polars.DataFrame, pyarrow.table])
def test_one_column_of_vectors_is_a_view(views, report, make):
    tables = [make({"vector": view.tolist()}) for view in views]
    assert_array_equal(corregen.audit(tables, n_jobs=1).partner, report.partner)


@pytest.mark.parametrize("drop", [False, True])
def test_a_mudata_keeps_its_annotations(views, drop):
    rna, protein = (anndata.AnnData(frame, dtype=float) for frame in frames(views))
    data = mudata.MuData({"rna": rna, "protein": protein})
    data.obs["donor"] = pd.Categorical(np.arange(ROWS) % 7)
    data.var["kept"] = True
    data.obsm["X_umap"] = np.c_[np.arange(ROWS), LARGE]
    data.uns["study"] = {"name": "first"}
    mended = corregen.audit(data, n_jobs=1).repair(data, drop=drop)
    rows = data.obs_names.get_indexer(mended.obs_names)
    assert (len(rows) < ROWS) == drop
    pd.testing.assert_series_equal(mended.obs["donor"], data.obs["donor"].iloc[rows])
    assert_array_equal(mended.obsm["X_umap"], data.obsm["X_umap"][rows])
    assert mended.var["kept"].all() and mended.uns["study"] == {"name": "first"}


def test_a_mudata_that_shares_features_is_refused(views):
    first, second = (anndata.AnnData(frames(views)[0], dtype=float) for _ in range(2))
    with pytest.raises(ValueError, match="axis=1"):
        corregen.audit(mudata.MuData({"one": first, "other": second}, axis=1))


def test_view_0_is_mended_where_it_is_at_fault():
    clean = generate(columns=(24, 20, 22), moved=0).views
    views = [clean[0][[1, 0, *range(2, len(clean[0]))]], *clean[1:]]
    report = corregen.audit(views)
    assert all(map(np.array_equal, report.repair(views), clean))
    assert all(map(np.array_equal, report.repair(views, accepted=False), views))
