"""predict, and how it matches the columns of new data to the model's."""

import os
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from harness import (
    ALL_RESULTS,
    CLASSES,
    clusters,
    column,
    contents,
    refusal,
    run,
    save_table,
    save_tables,
    save_views,
    small,
    summary,
    table,
)

NAMES = [f"x{j}" for j in range(12)]
PREDICTIONS = ["clusters.csv", "pairs.csv", "embedding.npy"]


@pytest.fixture(scope="module")
def named(data, tmp_path_factory):
    """A model of tables with named columns, and what it predicts for them."""
    folder = tmp_path_factory.mktemp("named")
    files = save_tables(folder, data.views)
    run("fit", *files, "-k", CLASSES, *small(), "--out", folder)
    run("predict", folder / "model.corregen", *files, "--out", folder / "new")
    expected = contents(folder / "new", PREDICTIONS)
    return SimpleNamespace(model=folder / "model.corregen", files=files, expected=expected)


def test_each_level_is_a_cut_of_the_models_tree(data, fitted, tmp_path):
    levels = table(fitted.out / "levels.csv")
    counts = [int(name[1:]) for name in list(levels[0])[1:]]
    assert counts == sorted(set(counts)) and CLASSES in counts and len(counts) == 5
    for count in counts:
        run("predict", fitted.model, *data.files, "-k", count, "--out", tmp_path)
        assert list(column(tmp_path / "clusters.csv", "cluster", str)) == [
            line[f"k{count}"] for line in levels
        ]
        assert len(summary(tmp_path)["cluster_sizes"]) == count


def test_a_count_that_the_tree_lacks_is_refused(data, fitted, tmp_path):
    words = ["predict", fitted.model, *data.files, "--out", tmp_path, "-k"]
    assert "the model's tree has 1 to" in refusal(*words, 200)
    assert "-k auto needs --recluster" in refusal(*words, "auto", status=2)


def test_predict_agrees_with_fit(data, fitted, tmp_path):
    run("predict", fitted.model, *data.files, "--out", tmp_path)
    assert sorted(os.listdir(tmp_path)) == sorted(ALL_RESULTS[3:])
    before = column(fitted.out / "clusters.csv", "cluster")
    assert np.mean(column(tmp_path / "clusters.csv", "cluster") == before) >= 0.97


def test_predict_one_row(data, fitted, tmp_path):
    files = save_views(tmp_path, [view[-1:] for view in data.views])
    run("predict", fitted.model, *files, "--out", tmp_path)
    (row,) = table(tmp_path / "clusters.csv")
    assert row["cluster"] == table(fitted.out / "clusters.csv")[-1]["cluster"]


def test_recluster_follows_a_shifted_source(data, fitted, tmp_path):
    files = save_views(tmp_path, [3 * view + 500 for view in data.views])
    words = ["predict", fitted.model, *files, "--labels", data.label_file, "-o", tmp_path]
    run(*words)
    assert summary(tmp_path)["scores"]["acc"] < 0.7
    run(*words, "--recluster")
    assert summary(tmp_path)["scores"]["acc"] > 0.9
    run(*words, "--recluster", "-k", 5)
    assert len(summary(tmp_path)["cluster_sizes"]) == 5


def test_predict_refuses_views_of_another_shape(data, fitted, tmp_path):
    words = ["predict", fitted.model, *data.files, "--out", tmp_path]
    assert "9 columns, but the model's view 0 has 12" in refusal(*words, "--views", "1,0")
    assert "fitted on 2 views, but 3" in refusal(*words, data.files[0])


def test_predict_refuses_what_is_no_model(data, tmp_path):
    assert "view0.npy" in refusal("predict", *data.files, "--out", tmp_path)


def with_first_view(named, folder, view, names):
    first = save_table(folder / "new.csv", view, names)
    return ["predict", named.model, first, named.files[1], "--out", folder / "out"]


def warnings_of_the_same_prediction(named, folder, view, names):
    run(*with_first_view(named, folder, view, names))
    assert contents(folder / "out", PREDICTIONS) == named.expected
    return [
        line.split("new.csv: ")[1]
        for line in summary(folder / "out")["warnings"]
        if "new.csv" in line
    ]


def test_columns_in_another_order_are_matched_by_name(data, named, tmp_path):
    view = data.views[0][:, ::-1]
    assert warnings_of_the_same_prediction(named, tmp_path, view, NAMES[::-1]) == []


@pytest.mark.parametrize(
    ("further", "warning"),
    [
        (["age"], 'the model does not know the column "age", and leaves it out'),
        (["a", "b", "c"], 'the model does not know the column "a" and 2 more, and leaves them out'),
    ],
)
def test_further_columns_are_left_out(data, named, tmp_path, further, warning):
    view = np.c_[100 * data.views[1][:, : len(further)], data.views[0]]
    assert warnings_of_the_same_prediction(named, tmp_path, view, further + NAMES) == [warning]


def test_a_renamed_column_goes_by_its_position(data, named, tmp_path):
    names = [name.replace("x3", "z") for name in NAMES]
    (warning,) = warnings_of_the_same_prediction(named, tmp_path, data.views[0], names)
    assert warning == 'the column "z" is taken as the model\'s "x3", by its position'


def test_names_that_are_all_new_go_by_position(data, named, tmp_path):
    names = [name.upper() for name in NAMES]
    (warning,) = warnings_of_the_same_prediction(named, tmp_path, data.views[0], names)
    assert warning.endswith("12 of the 12 columns have new names")


def test_a_few_missing_columns_are_filled_in_and_more_are_refused(data, named, tmp_path):
    view, names = np.delete(data.views[0], 3, axis=1), NAMES[:3] + NAMES[4:]
    done = run(*with_first_view(named, tmp_path, view, names))
    assert 'lacks 1 of the model\'s 12 columns, such as "x3"' in done.stderr
    assert np.mean(clusters(tmp_path / "out") == clusters(named.model.parent)) > 0.95
    shutil.rmtree(tmp_path / "out")

    line = refusal(*with_first_view(named, tmp_path, view[:, :-1], names[:-1]))
    assert "new.csv" in line
    assert '"x3"' in line
    assert not (tmp_path / "out").exists()


def test_columns_go_by_position_where_either_side_has_no_names(data, fitted, named, tmp_path):
    for model, files in [(named.model, data.files), (fitted.model, named.files)]:
        run("predict", model, *files, "--out", tmp_path)
        assert (tmp_path / "embedding.npy").read_bytes() == named.expected["embedding.npy"]
        assert not any("column" in line for line in summary(tmp_path)["warnings"])
