"""--batch, --keep-labels, and queries that lack something."""

from types import SimpleNamespace

import numpy as np
import pytest
from harness import (
    BRIEF_AUTO,
    clusters,
    column,
    make_study,
    make_views,
    refusal,
    run,
    save_tables,
    save_views,
    summary,
    table,
)


def save_part(folder, rows):
    views, labels, donors = make_study()
    folder.mkdir()
    lines = [f"s{i},donor {donors[row]},kind {labels[row]}\n" for i, row in enumerate(rows)]
    (folder / "about.csv").write_text("id,donor,kind\n" + "".join(reversed(lines)))
    about = ["--samples", folder / "about.csv", "--batch-column", "donor"]
    return save_tables(folder, [view[rows] for view in views]), about, labels[rows]


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    out = tmp_path_factory.mktemp("reference")
    files, about, _ = save_part(out / "in", range(200))
    run(
        "fit",
        *files,
        *about,
        "--label-column=kind",
        "--keep-labels",
        "-k",
        3,
        *BRIEF_AUTO,
        "--out",
        out,
    )
    return SimpleNamespace(out=out, model=out / "model.corregen", files=files)


def test_the_summary_has_each_batchs_rate_and_clusters(reference):
    record = summary(reference.out)
    assert record["scores"]["ari"] > 0.95
    assert sorted(batch["name"] for batch in record["batches"]) == ["donor 0", "donor 1"]
    for batch in record["batches"]:
        assert batch["rows"] == sum(batch["cluster_sizes"]) == 100
        assert min(batch["cluster_sizes"]) > 30
        assert batch["mismatch_rate"][1] < 0.05


def test_a_new_donor_gets_the_references_labels(reference, tmp_path):
    files, about, labels = save_part(tmp_path / "in", range(200, 300))
    run("predict", reference.model, *files, *about, "--out", tmp_path)
    given = np.array([row["label"] for row in table(tmp_path / "clusters.csv")])
    assert np.mean(given == [f"kind {label}" for label in labels]) > 0.97
    assert column(tmp_path / "clusters.csv", "label_probability").mean() > 0.85
    assert summary(tmp_path)["batches"][0]["state"] == "mapped"


def test_a_query_may_lack_a_view(reference, tmp_path):
    files, about, _ = save_part(tmp_path / "in", range(200))
    done = run("predict", reference.model, files[1], *about, "--out", tmp_path)
    assert "view 0" in done.stderr
    assert np.mean(clusters(tmp_path) == clusters(reference.out)) > 0.95


def test_views_of_one_shape_need_to_be_told_apart(tmp_path):
    files = save_views(tmp_path, make_views(widths=(9, 9))[0])
    run("fit", *files, "-k", 3, *BRIEF_AUTO, "--out", tmp_path)
    predict = ["predict", tmp_path / "model.corregen", files[1], "--out", tmp_path / "new"]
    assert "say which are lacking" in refusal(*predict)
    run(*predict, "--lacks", 0)
    assert np.mean(clusters(tmp_path / "new") == clusters(tmp_path)) > 0.95


def test_keep_labels_needs_labels(reference, tmp_path):
    assert "--labels" in refusal(
        "fit", *reference.files, "--keep-labels", "-k", 3, "--out", tmp_path, status=2
    )


@pytest.mark.parametrize("separator", ["\t", ";"])
def test_commas_and_numbers_in_a_caption_do_not_pass_for_columns(tmp_path, separator):
    files, about, _ = save_part(tmp_path / "in", range(60))
    lines = [("id", "donor", "caption"), *((f"s{i}", "AB"[i % 2], f"dog, {i}") for i in range(60))]
    about[1].write_text("".join(separator.join(line) + "\n" for line in lines))
    run("audit", *files, *about, "--out", tmp_path / "out")
    batches = summary(tmp_path / "out")["batches"]
    assert [(batch["name"], batch["rows"]) for batch in batches] == [("A", 30), ("B", 30)]
