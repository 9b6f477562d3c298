"""Every kind of view gives the result of the plain array with its numbers."""

import tracemalloc

import anndata
import corregen
import numpy as np
import pandas as pd
import pytest
import torch
from corregen import CorreGenWarning, View
from numpy.testing import assert_allclose, assert_array_equal
from samples import ROWS, frames, generate, quick, verdict
from scipy import sparse


@pytest.fixture(scope="module")
def whole(sample):
    """Numbers that every type holds exactly, and their verdict."""
    a, b = sample.views
    a = np.clip(np.round(a + 60), 0, 127)
    return a, b, verdict([a, b])


def unaligned(table):
    records = np.zeros(len(table), [("tag", "u1"), ("row", "f8", table.shape[1])])
    records["row"] = table
    return records["row"]


def with_repeats(table):
    """CSR whose columns fall, and whose entries each come as two halves."""
    rows, columns = table.shape
    indices = np.tile(np.arange(columns)[::-1], 2 * rows)
    halves = np.tile(table[:, ::-1] / 2, 2).ravel()
    return sparse.csr_matrix((halves, indices, 2 * columns * np.arange(rows + 1)), table.shape)


TYPES = ["u1", "i1", "i2", "u4", "i8", "f2", "f4", ">f8", "g", "O"]
DENSE = {dtype: lambda table, dtype=dtype: table.astype(dtype) for dtype in TYPES} | {
    "fortran": np.asfortranarray,
    "strided": lambda table: np.repeat(table, 2, axis=1)[:, ::2],
    "backwards": lambda table: table[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned": unaligned,
    "lists": np.ndarray.tolist,
    "tensor": lambda table: torch.tensor(table, requires_grad=True),
    "bfloat16": lambda table: torch.tensor(table, dtype=torch.bfloat16),
    "frame": pd.DataFrame,
    "mixed frame": lambda table: pd.DataFrame(table).astype({0: "Int64", 1: "uint8"}),
    "vectors in a series": lambda table: pd.Series(list(table)),
    "vectors in a frame": lambda table: pd.DataFrame({"embedding": table.tolist()}),
}
SPARSE = {
    "csc": sparse.csc_matrix,
    "coo of integers": lambda table: sparse.coo_array(table.astype(int)),
    "repeats": with_repeats,
    "tensor": lambda table: torch.tensor(table).to_sparse(),
    "frame": lambda table: pd.DataFrame(table).astype(pd.SparseDtype(float, 0)),
}


@pytest.mark.parametrize("kind", DENSE)
def test_dense(whole, kind):
    a, b, expected = whole
    assert_array_equal(verdict([DENSE[kind](a), b]), expected)


@pytest.mark.parametrize("kind", SPARSE)
def test_sparse(whole, kind):
    a, b, dense = whole
    expected = verdict([sparse.csr_matrix(a), b])
    assert_array_equal(verdict([SPARSE[kind](a), b]), expected)
    assert_allclose(expected, dense, atol=0.02)


def test_a_sparse_matrix_is_left_as_it_was(whole):
    matrix = with_repeats(whole[0])
    indices = matrix.indices.copy()
    verdict([matrix, whole[1]])
    assert_array_equal(matrix.indices, indices)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_floats_are_read_in_place(dtype, tmp_path):
    a, b = generate(rows=600, columns=(2000, 20)).views
    model = quick().fit([a[:60], b[:60]])
    np.save(tmp_path / "a.npy", np.asfortranarray(a, dtype))
    mapped = np.load(tmp_path / "a.npy", mmap_mode="r")
    for view in (mapped, pd.DataFrame(mapped), torch.tensor(a.astype(dtype))):
        tracemalloc.start()
        model.predict([view, b])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < mapped.nbytes / 2


def test_anndata_in_memory_and_on_disk(sample, tmp_path):
    a, b = frames([view.astype(np.float32) for view in sample.views])
    rna = anndata.AnnData(sparse.csr_matrix(a), a.iloc[:, :0], a.T.iloc[:, :0])
    protein = anndata.AnnData(b.iloc[::-1])
    expected = verdict([rna.X, b.to_numpy()])
    assert_array_equal(verdict([rna, protein]), expected)
    assert_array_equal(verdict([View(rna.X, list(a.index)), protein]), expected)
    for name, data in {"rna": rna, "protein": protein}.items():
        data.write(tmp_path / f"{name}.h5ad")
    backed = [anndata.read_h5ad(tmp_path / f"{name}.h5ad", "r") for name in ("rna", "protein")]
    assert_array_equal(verdict(backed), expected)


def test_frames_are_joined_by_their_index(sample):
    a, b = frames(sample.views)
    assert_array_equal(verdict([a, b.sample(frac=1, random_state=0)]), verdict(sample.views))

    with pytest.warns(CorreGenWarning, match=f"lacks [57] of the {ROWS} ids, such as .cell"):
        report = corregen.audit([a.iloc[:-5], b.iloc[7:]], n_jobs=1)
    holed = [view.copy() for view in sample.views]
    holed[0][-5:] = holed[1][:7] = np.nan
    assert_array_equal(report.match_probability, verdict(holed))
    assert report.index.equals(a.index)
    assert set(report.finding[:7, 1]) == {"absent"}


def test_a_view_without_ids_follows_the_first_with_them(sample):
    with pytest.warns(CorreGenWarning, match="view 0 has no ids.*order of view 1"):
        report = corregen.audit([sample.views[0], frames(sample.views)[1]], n_jobs=1)
    assert report.index[3] == "cell3"


def test_missing_cells_are_counted_and_filled(sample):
    a, b = sample.views
    holes = np.zeros(a.shape, bool)
    holes[[3, 8], [0, 5]] = holes[20] = True
    with_nans = np.where(holes, np.nan, a)
    verdicts = []
    for view in (with_nans, np.ma.array(a, mask=holes), pd.DataFrame(with_nans).astype("Float64")):
        with pytest.warns(CorreGenWarning, match="view 0: missing cells.*: 2 "):
            verdicts.append(verdict([view, b]))
        assert_array_equal(verdicts[-1], verdicts[0])
    assert list(np.flatnonzero(np.isnan(verdicts[0][:, 1]))) == [20]


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_matrix])
def test_rows_of_zeros_among_counts_are_absent(sample, kind):
    a, b = sample.views
    counts = np.random.default_rng(0).poisson(np.exp(np.tile(b, 10) / 10 - 1))
    counts[[2, 9]] = 0
    for judge in (corregen.audit, lambda views: quick().fit(views).report_):
        with pytest.warns(CorreGenWarning, match="view 1: rows of zeros.*: 2$"):
            report = judge([a, kind(counts)])
        assert list(np.flatnonzero(report.finding[:, 1] == "absent")) == [2, 9]


def numbered(frame, start):
    return frame.set_axis(np.arange(len(frame)) + start)


@pytest.mark.parametrize(
    ("spoil", "error", "message"),
    [
        (lambda a, b: a, TypeError, "give a list of views"),
        (lambda a, b: [], ValueError, "no views"),
        (lambda a, b: [a.values, b.values[1:]], ValueError, "299"),
        (lambda a, b: [a, b.values[1:]], ValueError, "row counts differ"),
        (lambda a, b: [a.values[:0], b.values[:0]], ValueError, "rows"),
        (lambda a, b: [a, b.assign(batch="x")], TypeError, "column 'batch' of view 1"),
        (lambda a, b: [a.values, b.values * 1j], TypeError, "view 1 holds complex"),
        (lambda a, b: [a, b.values.reshape(-1, 4, 5)], ValueError, "samples x features"),
        (lambda a, b: [a, b.assign(b2=np.inf)], ValueError, "view 1.*column 2"),
        (lambda a, b: [a, b.rename(index=str.upper)], ValueError, "no id.*cell0.*CELL0"),
        (lambda a, b: [a, b.rename(index={"cell1": "cell0"})], ValueError, "cell0. twice"),
        (lambda a, b: [numbered(a, 0), numbered(b, 1)], ValueError, "from 0 and view 1 from 1"),
        (lambda a, b: [a, View(b.values, b.index[1:])], ValueError, "300 rows but 299 ids"),
    ],
)
def test_bad_views_are_named(sample, spoil, error, message):
    with pytest.raises(error, match=message):
        verdict(spoil(*frames(sample.views)))
