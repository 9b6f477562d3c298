"""What fit says about its clusters: their markers, their stability and the views' weights."""

import numpy as np
import pytest
from harness import (
    clusters,
    make_views,
    refusal,
    run,
    save_table,
    small,
    table,
)


def markers(folder, cluster, view):
    rows = table(folder / "markers.csv")
    return [row for row in rows if (row["cluster"], row["view"]) == (str(cluster), str(view))]


def test_markers_are_cohens_d_over_the_pairs_that_hold(data, fitted):
    findings = np.array([pair["finding"] for pair in table(fitted.out / "pairs.csv")])
    held = ~np.isin(findings, ["moved", "duplicate", "wrong"])
    assert not held.all()
    values, member = data.views[1][held].astype("f8"), clusters(fitted.out)[held] == 0
    inside, outside = values[member], values[~member]
    squares = inside.var(0) * len(inside) + outside.var(0) * len(outside)
    effect = (inside.mean(0) - outside.mean(0)) / np.sqrt(squares / (len(values) - 2))
    found = markers(fitted.out, 0, 1)
    assert abs(float(found[0]["effect"])) > 1
    for marker in found:
        j = int(marker["feature"])
        written = [float(marker[name]) for name in ["effect", "mean_inside", "mean_outside"]]
        assert written == pytest.approx(
            [effect[j], inside[:, j].mean(), outside[:, j].mean()], 1e-4
        )


def test_feature_names_stay_text_in_a_spreadsheet(tmp_path):
    views, _ = make_views(60, (3, 3))
    names = [["=1+1", "@a", "-CD8"], ['a "b", c', "a;b", "żółw"]]
    files = [save_table(tmp_path / f"{v}.csv", views[v], names[v]) for v in (0, 1)]
    run("fit", *files, "-k", 2, *small(epochs=1), "--out", tmp_path)
    written = {row["feature"] for row in table(tmp_path / "markers.csv")}
    assert written == {"'=1+1", "'@a", "'-CD8", *names[1]}


def test_a_weight_is_needed_for_each_view(data, tmp_path):
    line = refusal(*data.fit, "--view-weights", "1,2,3", "--out", tmp_path, status=2)
    assert "each of the 2 views" in line
