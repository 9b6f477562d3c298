"""fit --like: a refit keeps the numbers of an earlier model's clusters."""

import itertools
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from harness import (
    BRIEF_AUTO,
    CLASSES,
    clusters,
    contents,
    make_counts,
    make_views,
    refusal,
    run,
    save_cell_ranger,
    save_table,
    save_tables,
    save_views,
    small,
    summary,
    table,
)
from sklearn.metrics import adjusted_rand_score


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """A fit of named tables, and the options of a refit that numbers its clusters otherwise."""
    out = tmp_path_factory.mktemp("first")
    views, _ = make_views()
    files = save_tables(out, views)
    run("fit", *files, "-k", CLASSES, *BRIEF_AUTO, "--out", out)
    for seed in range(1, 20):
        refit = ["-k", CLASSES, *small(), "--seed", seed]
        run("fit", *files, *refit, "--out", out / "plain")
        old, new = clusters(out), clusters(out / "plain")
        if adjusted_rand_score(old, new) > 0.9 and np.mean(old == new) < 0.5:
            like = ["--like", out / "model.corregen"]
            return SimpleNamespace(out=out, views=views, files=files, refit=refit, like=like)
    pytest.fail("no seed gives the same clusters with other numbers")


def test_only_the_numbers_change_and_in_every_result(first, tmp_path):
    plain = first.out / "plain"
    done = run("fit", *first.files, *first.refit, *first.like, "--out", tmp_path)
    agreement = np.mean(clusters(tmp_path) == clusters(first.out))
    assert agreement > 0.95
    assert summary(tmp_path)["like"]["agreement"] == pytest.approx(agreement, abs=0.02)
    assert "of the samples have the number that" in done.stdout

    same = ["pairs.csv", "embedding.npy"]
    assert contents(tmp_path, same) == contents(plain, same)
    renamings = sorted(set(zip(clusters(plain), clusters(tmp_path), strict=True)))
    assert sorted(new for _, new in renamings) == list(range(CLASSES))
    for (old, new), key in itertools.product(renamings, ["cluster_sizes", "cluster_stability"]):
        assert summary(tmp_path)[key][new] == summary(plain)[key][old]
    for old, new in renamings:
        assert markers_of(tmp_path, new) == markers_of(plain, old)

    run("predict", tmp_path / "model.corregen", *first.files, "--out", tmp_path / "new")
    assert np.mean(clusters(tmp_path / "new") == clusters(tmp_path)) > 0.95


def markers_of(folder, cluster):
    rows = table(folder / "markers.csv")
    return [(row["view"], row["feature"]) for row in rows if row["cluster"] == str(cluster)]


def test_a_refit_may_replace_the_model_that_it_follows(first, tmp_path):
    model = shutil.copytree(first.out, tmp_path, dirs_exist_ok=True) / "model.corregen"
    run("fit", *first.files, *first.refit, "--like", model, "--out", tmp_path)
    assert np.mean(clusters(tmp_path) == clusters(first.out)) > 0.95


@pytest.mark.parametrize(("count", "kept"), [(2, 0.3), (4, 0.75)])
def test_another_cluster_count_still_numbers_from_zero(first, tmp_path, count, kept):
    run("fit", *first.files, "-k", count, *BRIEF_AUTO, *first.like, "--out", tmp_path)
    assert set(clusters(tmp_path)) == set(range(count))
    assert np.mean(clusters(tmp_path) == clusters(first.out)) > kept


def test_the_refit_keeps_its_own_columns(first, tmp_path):
    view = np.c_[first.views[1][:, 0], first.views[0][:, ::-1]]
    names = ["new", *(f"x{j}" for j in reversed(range(12)))]
    words = [
        "fit",
        save_table(tmp_path / "a.csv", view, names),
        first.files[1],
        "-k",
        CLASSES,
        *BRIEF_AUTO,
    ]
    run(*words, *first.like, "--out", tmp_path / "like")
    assert np.mean(clusters(tmp_path / "like") == clusters(first.out)) > 0.95
    run(*words, "--out", tmp_path / "plain")
    same = ["embedding.npy"]
    assert contents(tmp_path / "like", same) == contents(tmp_path / "plain", same)


def test_sparse_columns_in_another_order(tmp_path):
    (genes, proteins), _ = make_counts()
    names = [f"G{j}" for j in reversed(range(genes.shape[1]))]
    old = save_cell_ranger(tmp_path / "old", genes, proteins)
    new = save_cell_ranger(tmp_path / "new", genes[:, ::-1], proteins, names)
    run("fit", old, "-k", CLASSES, *BRIEF_AUTO, "--out", old)
    run(
        "fit",
        new,
        "-k",
        CLASSES,
        *BRIEF_AUTO,
        "--seed",
        1,
        "--like",
        old / "model.corregen",
        "-o",
        new,
    )
    assert np.mean(clusters(new) == clusters(old)) > 0.95


def test_a_model_that_cannot_read_the_data_is_refused(first, tmp_path):
    words = [*first.refit, "--out", tmp_path / "out"]
    narrow = save_views(tmp_path, [first.views[0][:, 1:], first.views[1]])
    line = refusal("fit", *narrow, *words, *first.like)
    assert line.startswith(f"corregen: --like {first.like[1]}: ")
    assert "11 columns, but the model's view 0 has 12" in line
    assert "fitted on 2 views" in refusal("fit", *first.files, first.files[0], *words, *first.like)
    assert "view0.csv" in refusal("fit", *first.files, *words, "--like", first.files[0])
    assert not (tmp_path / "out").exists()


def test_a_model_of_other_clusters_brings_a_warning(first, tmp_path):
    shifted = save_views(tmp_path, [view + 1000 for view in first.views])
    done = run("fit", *shifted, *first.refit, *first.like, "--out", tmp_path)
    assert "these clusters hardly correspond to the earlier model's" in done.stderr
