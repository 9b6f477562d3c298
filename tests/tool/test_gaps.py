"""Cells and rows that were not measured."""

import numpy as np
import pytest
from harness import (
    BRIEF_AUTO,
    CLASSES,
    ROWS,
    make_counts,
    make_views,
    run,
    save_cell_ranger,
    save_views,
    summary,
    table,
)


@pytest.fixture
def with_missing_cells(tmp_path):
    views, _ = make_views()
    views[0][np.arange(ROWS), np.arange(ROWS) % 12] = np.nan
    return save_views(tmp_path, views)


def test_missing_cells_are_counted_and_filled(data, with_missing_cells, tmp_path):
    words = [*with_missing_cells, "--labels", data.label_file, "--out", tmp_path]
    for command in [
        ["fit", "-k", CLASSES, *BRIEF_AUTO],
        ["predict", tmp_path / "fit/model.corregen"],
    ]:
        run(*command, *words, "--out", tmp_path / command[0])
        record = summary(tmp_path / command[0])
        assert [view["missing_cells"] for view in record["views"]] == [ROWS, 0]
        assert any("missing" in line and str(ROWS) in line for line in record["warnings"])
        assert record["scores"]["acc"] > 0.9


def test_evaluate_corrupts_rows_with_missing_cells(data, with_missing_cells, tmp_path):
    noise = ["--mismatch", 0.2, "--corrupt", 0.2, "--runs", 1]
    run(
        "evaluate",
        *with_missing_cells,
        "--labels",
        data.label_file,
        *noise,
        *BRIEF_AUTO,
        "-o",
        tmp_path,
    )
    assert float(table(tmp_path / "evaluation.csv")[0]["acc_mean"]) > 0.9


@pytest.mark.parametrize("command", [["fit", "-k", CLASSES, *BRIEF_AUTO], ["audit"]])
def test_rows_of_zeros_among_counts_are_absent(command, tmp_path):
    (genes, proteins), _ = make_counts()
    proteins[::10] = 0
    words = [*command, save_cell_ranger(tmp_path / "matrix", genes, proteins), "--out", tmp_path]

    def absent():
        return [i for i, p in enumerate(table(tmp_path / "pairs.csv")) if p["finding"] == "absent"]

    done = run(*words)
    assert absent() == list(range(0, ROWS, 10))
    assert [view["empty_rows"] for view in summary(tmp_path)["views"]] == [0, 30]
    assert done.stderr.count("rows of zeros") == 1
    assert "(the setting empty_rows): 30" in done.stderr

    done = run(*words, "--set", "empty_rows=present")
    assert absent() == []
    assert "rows of zeros" not in done.stderr
