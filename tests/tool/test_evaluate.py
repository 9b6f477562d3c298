"""The noise protocol and its table."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from harness import make_views, refusal, run, save_views, small, summary, table

SCORES = ["acc", "nmi", "ari", "car", "auc", "mismatch_rate"]


@pytest.fixture
def clean(tmp_path):
    views, labels = make_views()
    np.save(tmp_path / "labels.npy", labels)
    return views


def evaluate(folder, files, *options):
    labels = ["--labels", folder / "labels.npy"]
    done = run("evaluate", *files, *labels, *small(), *options, "--out", folder)
    return done, summary(folder, "evaluation.json")["runs"]


def test_the_table_holds_means_and_deviations(clean, tmp_path):
    options = ["--mismatch", "0,0.4", "--corrupt", "0,0.2", "--runs", 2, "--seed", 5]
    done, runs = evaluate(tmp_path, save_views(tmp_path, clean), *options)
    rows = table(tmp_path / "evaluation.csv")
    levels = [("0", "0"), ("0", "0.2"), ("0.4", "0"), ("0.4", "0.2")]
    assert [(row["mismatch"], row["corrupt"]) for row in rows] == levels
    assert [tuple(line.split()[:2]) for line in done.stdout.splitlines()[1:]] == levels
    assert [one["settings"]["seed"] for one in runs] == [5, 6] * 4
    assert all(one["settings"]["clusters"] == 3 for one in runs)

    for key in [*SCORES, "seconds"]:
        values = [one[key] for one in runs[-2:]]
        found = [float(rows[-1][f"{key}_{part}"]) for part in ["mean", "std"]]
        assert found == pytest.approx([np.mean(values), np.std(values, ddof=1)], abs=1e-5)

    assert rows[0]["auc_mean"] == ""
    assert float(rows[0]["mismatch_rate_mean"]) < 0.15
    assert float(rows[2]["mismatch_rate_mean"]) == pytest.approx(0.4, abs=0.15)
    assert float(rows[2]["auc_mean"]) > 0.75
    assert float(rows[2]["car_mean"]) > 0.9
    assert any(rows[2][f"{key}_mean"] != rows[3][f"{key}_mean"] for key in SCORES)


def test_a_run_without_noise_is_a_fit(data, fitted, tmp_path):
    np.save(tmp_path / "labels.npy", data.labels)
    _, (only,) = evaluate(tmp_path, data.files, "--runs", 1)
    record = summary(fitted.out)
    assert only["nmi"] == record["scores"]["nmi"]
    assert only["mismatch_rate"] == record["mismatch_rate"][1]
    assert table(tmp_path / "evaluation.csv")[0]["acc_std"] == ""


@pytest.mark.parametrize("corrupt", [0, 0.2])
def test_sparse_and_column_major_views_get_the_same_noise(clean, tmp_path, corrupt):
    views = [np.maximum(view, 0).round() for view in clean]
    options = ["--mismatch", 0.4, "--corrupt", corrupt, "--runs", 1]
    _, (dense,) = evaluate(tmp_path, save_views(tmp_path, views), *options)

    by_columns = save_views(tmp_path, [np.asfortranarray(view, "f8") for view in views])
    sparse = [by_columns[0], tmp_path / "view1.mtx"]
    scipy.io.mmwrite(sparse[1], scipy.sparse.coo_matrix(views[1]))
    for files in [by_columns, sparse]:
        _, (other,) = evaluate(tmp_path, files, *options)
        assert [other[k] for k in SCORES] == pytest.approx([dense[k] for k in SCORES], abs=0.01)


def test_absent_rows_move_with_the_mismatch(clean, tmp_path):
    clean[1][::4] = np.nan
    options = ["--mismatch", 0.3, "--corrupt", 0.1, "--runs", 1]
    _, (only,) = evaluate(tmp_path, save_views(tmp_path, clean), *options)
    assert only["acc"] > 0.9


def test_labels_are_needed(data, tmp_path):
    assert "--labels" in refusal("evaluate", *data.files, "--out", tmp_path, status=2)
