"""The audit alone, its table and its repair."""

import pickle

import anndata
import corregen
import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_array_equal
from samples import ROWS, frames, generate
from scipy import sparse

STRAY = 4  # its row of view 1 belongs to nobody


@pytest.fixture(scope="module")
def views(sample):
    assert sample.origin[STRAY] == STRAY
    a, b = (view.astype(np.float32) for view in sample.views)
    b[STRAY] = generate(seed=5, moved=0).views[1][STRAY + 1]
    return [a, b]


@pytest.fixture(scope="module")
def report(views):
    return corregen.audit(frames(views), n_jobs=1)


def test_moved_rows_get_their_partners(sample, report):
    moved = report.finding[:, 1] == "moved"
    assert moved.sum() >= 25
    assert_array_equal(sample.origin[report.partner[moved, 1]], np.flatnonzero(moved))
    assert (report.finding[STRAY, 1], report.partner[STRAY, 1]) == ("wrong", -1)
    assert set(report.finding[:, 0]) == {""}
    assert report.mismatch_interval[1, 0] < report.mismatch_rate[1] < report.mismatch_interval[1, 1]
    assert f"{moved.sum()} moved" in repr(report)


def test_the_frame_names_partners_by_id(report):
    frame = report.to_frame()
    row = np.flatnonzero(report.finding[:, 1] == "moved")[0]
    assert frame.loc[f"cell{row}", "partner"] == f"cell{report.partner[row, 1]}"
    assert pd.isna(frame.loc[f"cell{STRAY}", "partner"])
    assert_array_equal(frame["match_probability"], report.match_probability[:, 1])
    assert_array_equal(frame["finding"], report.finding[:, 1])


def test_a_slip_is_listed_and_is_the_cause():
    a, b = generate(moved=0).views
    b[50:121] = np.roll(b[50:121], 1, axis=0)
    report = corregen.audit({"rna": a, "protein": b}, n_jobs=1)
    assert report.slips == [(50, 119, 1, "protein")]
    assert report.link[1] == "rows"
    frame = report.to_frame()
    assert set(frame["cause"][50:120]) == {"slip"}
    assert frame["change_group"][50:121].nunique() == 1
    assert frame[["cause", "change_group", "related"]][:50].isna().all(axis=None)


def test_the_user_s_scorer_links_views_that_say_nothing():
    random = np.random.default_rng(0)
    a, b = frames([random.normal(size=(ROWS, 5)), random.normal(size=(ROWS, 7))])
    times = np.arange(ROWS, dtype=float)
    later = times[np.r_[9, 1:9, 0, 10:ROWS]][::-1]
    b = b[::-1]  # the scorer gets the rows as they were given, although the ids join them

    def scorer(view, rows, other_rows):
        assert view == 1
        return -np.log(0.01 + abs(times[rows] - later[other_rows]))

    report = corregen.audit([a, b], scorer=scorer, n_jobs=1)
    assert_array_equal(report.partner[:, 1], np.r_[9, 1:9, 0, 10:ROWS])
    with pytest.warns(corregen.CorreGenWarning, match="no link"):
        assert "no link found" in repr(corregen.audit([a, b], n_jobs=1))
    with pytest.raises(ValueError, match="the scorer must give"):
        corregen.audit([a, b], scorer=lambda *_: [0], n_jobs=1)


def test_the_view_at_fault_is_named():
    views = generate(columns=(24, 20, 22)).views
    report = corregen.audit(dict(zip(["rna", "atac", "protein"], views, strict=True)), n_jobs=1)
    frame = report.to_frame()
    assert list(frame["view"][:4]) == ["atac", "protein"] * 2
    assert frame["at_fault"].mode()[0] == "atac"


KINDS = {
    "array": (np.asarray, np.asarray),
    "frame": (lambda table: frames([table])[0], np.asarray),
    "tensor": (torch.tensor, np.asarray),
    "sparse": (sparse.csr_matrix, lambda matrix: matrix.toarray()),
    "anndata": (lambda table: anndata.AnnData(frames([table])[0]), lambda data: data.X),
    "list": (list, np.array),
}


@pytest.mark.parametrize("kind", KINDS)
def test_repair_keeps_the_kind_of_a_view(views, report, kind):
    wrap, unwrap = KINDS[kind]
    given = [wrap(view) for view in views]
    named = report.partner[:, 1] >= 0
    a, b = report.repair(given, drop=True)
    assert type(b) is type(given[1])
    assert_array_equal(unwrap(a), views[0][named])
    assert_array_equal(unwrap(b), views[1][report.partner[named, 1]])
    assert_array_equal(unwrap(given[1]), views[1])


def test_a_row_without_a_partner_is_left_empty(views, report):
    def repaired(kind):
        return report.repair([KINDS[kind][0](view) for view in views])[1]

    for kind in ("array", "frame", "tensor"):
        assert_array_equal(np.isnan(np.asarray(repaired(kind))[:, 0]), report.partner[:, 1] < 0)
    assert repaired("sparse")[STRAY].nnz == 0
    assert repaired("list")[STRAY] is None
    assert list(repaired("anndata").obs_names) == list(report.index[report.partner[:, 1] >= 0])


def test_repair_joins_as_the_audit_did(sample):
    a, b = frames(sample.views)
    given = {"a": a.iloc[:-1], "b": b.sample(frac=1, random_state=0)}
    with pytest.warns(corregen.CorreGenWarning, match="lacks 1"):
        repaired = corregen.audit(given, n_jobs=1).repair(given)
    truth = b.iloc[np.argsort(sample.origin)].to_numpy()
    assert np.mean((repaired["b"].to_numpy() == truth).all(axis=1)) > 0.98
    assert repaired["b"].iloc[-1].equals(b.iloc[-1])  # its counterpart is absent, and it stays
    assert repaired["a"].index.equals(a.index)


def test_repair_refuses_other_rows(views, report):
    with pytest.raises(ValueError, match=f"about {ROWS} rows"):
        report.repair([view[1:] for view in views])
    with pytest.raises(ValueError, match="lacks 1 audited ids, such as 'cell0'"):
        report.repair([frame.iloc[1:] for frame in frames(views)])


def test_repair_finds_rows_by_id(views, report):
    expected = report.repair(frames(views))
    for found, frame in zip(report.repair([f[::-1] for f in frames(views)]), expected, strict=True):
        pd.testing.assert_frame_equal(found, frame)


def test_repair_takes_rows_without_ids_as_their_view_was_audited(sample):
    a, b = frames(sample.views)
    b = b.sample(frac=1, random_state=0)
    texts = corregen.audit([a, b], n_jobs=1).repair([a, list(b.index)])[1]
    assert texts == [f"cell{row}" for row in np.argsort(sample.origin)]


def test_repair_of_an_audit_without_ids_joins_nothing(views):
    report = corregen.audit(views, n_jobs=1)
    a, b = frames(views)
    repaired = report.repair([a, b.set_axis(b.index[::-1])])[1]
    assert_array_equal(repaired, report.repair(views)[1])
    assert repaired.index.equals(a.index)


@pytest.mark.parametrize("setting", [{"epochs": 3}, {"audit": False}, {"n_clusters": 3}])
def test_a_setting_that_would_be_ignored_is_refused(views, setting):
    with pytest.raises(ValueError, match="plays no part in an audit"):
        corregen.audit(views, **setting)


def test_the_auditor_finds_views_and_columns_by_name(views):
    a, b = frames(views)
    report = corregen.audit({"a": a, "b": b}, n_jobs=1)
    auditor, turned = report.auditor, a.iloc[:, ::-1]
    assert_array_equal(auditor.audit({"b": b, "a": turned}).partner, report.partner)
    assert_array_equal(auditor.score(b, turned, ("b", "a")), auditor.score(*views[::-1], (1, 0)))
    with pytest.warns(corregen.CorreGenWarning, match="does not know the column .more"):
        assert_array_equal(auditor.score(a.assign(more=1.0), b), auditor.score(*views))
    with pytest.raises(ValueError, match="lacks the column .a3"):
        auditor.audit([a.drop(columns=["a3", "a4", "a5"]), b])
    with pytest.raises(ValueError, match="no view 'c'"):
        auditor.score(a, b, ("a", "c"))


def test_the_auditor_judges_and_scores_new_rows(report, tmp_path):
    new = generate(rows=60, seed=1)
    judged = report.auditor.audit(new.views).match_probability
    assert np.mean((judged[:, 1] > 0.5) == (new.origin == np.arange(60))) > 0.9
    assert np.mean(report.auditor.score(*new.views).argmax(axis=0) == new.origin) > 0.9

    report.auditor.save(tmp_path / "audit")
    loaded = corregen.Auditor.load(tmp_path / "audit", n_jobs=1)
    for twin in (loaded, pickle.loads(pickle.dumps(report)).auditor):
        assert_array_equal(twin.audit(new.views).match_probability, judged)
