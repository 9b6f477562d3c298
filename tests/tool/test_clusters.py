"""What fit says about its clusters: their markers, their stability and the views' weights."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from harness import (
    BRIEF_AUTO,
    CLASSES,
    ROWS,
    clusters,
    make_counts,
    make_views,
    refusal,
    run,
    save_cell_ranger,
    save_table,
    save_views,
    small,
    summary,
    table,
)


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    """A fit of Cell Ranger's folder by the default preset."""
    out = tmp_path_factory.mktemp("cells")
    views, labels = make_counts()
    folder = save_cell_ranger(out / "matrix", *views)
    done = run("fit", folder, "-k", CLASSES, *BRIEF_AUTO, "--out", out)
    return SimpleNamespace(out=out, labels=labels, done=done)


def markers(folder, cluster, view):
    rows = table(folder / "markers.csv")
    return [row for row in rows if (row["cluster"], row["view"]) == (str(cluster), str(view))]


def test_the_first_marker_names_each_cluster(cells):
    header = (cells.out / "markers.csv").read_text().splitlines()[0]
    assert header == "cluster,view,feature,effect,mean_inside,mean_outside"
    for cluster in range(CLASSES):
        (label,) = set(cells.labels[clusters(cells.out) == cluster])
        genes, proteins = (markers(cells.out, cluster, view) for view in (0, 1))
        assert (genes[0]["feature"], proteins[0]["feature"]) == (f"G{label}", f"P{label}")
        assert len(genes) == 20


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


def test_both_summaries_give_the_view_weights(cells):
    weights = summary(cells.out)["view_weights"]
    assert sum(weights) == pytest.approx(1)
    assert f"view weights: {weights[0]:.2f}, {weights[1]:.2f}\n" in cells.done.stdout


def test_a_weight_is_needed_for_each_view(data, tmp_path):
    line = refusal(*data.fit, "--view-weights", "1,2,3", "--out", tmp_path, status=2)
    assert "each of the 2 views" in line


def test_the_user_may_set_the_view_weights(data, tmp_path):
    run(*data.fit, *BRIEF_AUTO, "--view-weights", "3,1", "--out", tmp_path)
    assert summary(tmp_path)["view_weights"] == pytest.approx([0.75, 0.25])


def test_clear_clusters_are_stable(cells):
    record = summary(cells.out)
    assert min(record["cluster_stability"]) > 0.9
    assert record["clusters_supported"]
    assert "does not support" not in cells.done.stderr
    printed = re.search(r"stability of each cluster.*\n(.*)", cells.done.stdout)[1].split()[1::2]
    assert list(map(float, printed)) == pytest.approx(record["cluster_stability"], abs=0.0051)


def test_noise_brings_a_warning(tmp_path):
    files = save_views(tmp_path, np.random.default_rng(0).normal(size=(2, ROWS, 20)))
    done = run("fit", *files, "-k", 4, *BRIEF_AUTO, "--out", tmp_path)
    assert "does not support 4 clusters" in done.stderr
    assert not summary(tmp_path)["clusters_supported"]


@pytest.mark.parametrize("seed", [20, 63, 75])
def test_no_cluster_is_spent_on_a_sliver_while_classes_that_touch_are_merged(tmp_path, seed):
    rng, rows, classes, traits, columns = np.random.default_rng(seed), 4000, 10, 16, 64
    labels = rng.integers(classes, size=rows)
    samples = rng.normal(size=(classes, traits))[labels] + rng.normal(size=(rows, traits))
    views = [
        np.tanh(samples @ rng.normal(size=(traits, columns)) / 4)
        + 0.7 * rng.normal(size=(rows, columns))
        for _ in range(2)
    ]
    run("fit", *save_views(tmp_path, views), "-k", classes, "--out", tmp_path / "out")
    assert np.bincount(clusters(tmp_path / "out")).min() > rows / classes / 2
