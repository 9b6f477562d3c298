"""What fit writes and prints."""

import contextlib
import os
import platform
import pty
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from harness import (
    ALL_RESULTS,
    BRIEF_AUTO,
    CLASSES,
    ENVIRONMENT,
    PAIR_COLUMNS,
    RESULTS,
    ROWS,
    SWAPPED,
    column,
    contents,
    finish,
    make_views,
    messages,
    refusal,
    run,
    run_interrupted,
    save_tables,
    save_views,
    small,
    start,
    summary,
    table,
)
from sklearn import metrics


def test_the_files_and_their_columns(fitted):
    assert sorted(os.listdir(fitted.out)) == sorted(ALL_RESULTS)
    clusters, pairs = table(fitted.out / "clusters.csv"), table(fitted.out / "pairs.csv")
    assert ",".join(clusters[0]) == "id,cluster,confidence,unfamiliar"
    assert ",".join(pairs[0]) == PAIR_COLUMNS
    assert [row["id"] for row in clusters] == [str(i) for i in range(ROWS)]
    assert [(row["id"], row["view"]) for row in pairs] == [(str(i), "1") for i in range(ROWS)]
    assert all(0 <= float(row["confidence"]) <= 1 for row in clusters)


def test_the_summary_agrees_with_the_tables(data, fitted):
    found = column(fitted.out / "clusters.csv", "cluster", int)
    record = summary(fitted.out)
    assert record["cluster_sizes"] == np.bincount(found).tolist()
    assert [view["columns"] for view in record["views"]] == [12, 9]
    assert record["settings"]["epochs"] == 24
    nmi = metrics.normalized_mutual_info_score(data.labels, found)
    assert record["scores"]["nmi"] == pytest.approx(nmi, abs=1e-6)
    assert record["scores"]["acc"] > 0.9


def test_the_embedding_is_what_was_clustered(fitted):
    embedding = np.load(fitted.out / "embedding.npy")
    assert embedding.dtype == np.float32
    assert embedding.shape == (ROWS, summary(fitted.out)["embedding_columns"])
    found = column(fitted.out / "clusters.csv", "cluster", int)
    centers = np.array([embedding[found == c].mean(0) for c in range(CLASSES)])
    assert np.mean((embedding @ centers.T).argmax(1) == found) > 0.97


def test_the_console_counts_the_wrong_pairs_as_the_report_does(fitted):
    findings = [pair["finding"] for pair in table(fitted.out / "pairs.csv")]
    accused = np.isin(findings, ["moved", "duplicate", "wrong"]).sum()
    assert f"view 1: {accused} of {ROWS} pairs look wrong" in fitted.done.stdout


def test_the_audit_finds_the_swapped_rows(data, fitted):
    match = column(fitted.out / "pairs.csv", "match_probability")
    assert metrics.roc_auc_score(np.arange(ROWS) >= SWAPPED, match) > 0.9
    record = summary(fitted.out)
    assert record["suspect_pairs"] == [0, (match < 0.5).sum()]
    assert record["mismatch_rate"][0] == 0
    assert 0.1 < record["mismatch_rate"][1] < 0.5
    assert record["mismatch_rate_reliable"] == [True, True]

    labels_of_view_1 = np.r_[np.roll(data.labels[:SWAPPED], 1), data.labels[SWAPPED:]]
    partner = column(fitted.out / "pairs.csv", "best_partner", int)
    assert np.mean(labels_of_view_1[partner] == data.labels) > 0.9


def test_readings_go_to_standard_error_and_the_summary_to_standard_output(fitted):
    assert messages(fitted.done) == summary(fitted.out)["readings"]
    assert "view0.npy" in fitted.done.stderr
    assert "\r" not in fitted.done.stderr
    assert fitted.done.stdout.startswith("300 samples in 3 clusters")


def test_labels_change_nothing_and_quiet_prints_nothing(data, fitted, tmp_path):
    done = run(*data.fit, *small(), "--quiet", "--out", tmp_path)
    assert (done.stdout, messages(done)) == ("", [])
    assert contents(tmp_path, RESULTS) == contents(fitted.out, RESULTS)
    assert "scores" not in summary(tmp_path)


def test_the_recorded_command_repeats_the_run(data, fitted, tmp_path):
    out = tmp_path / "it's a $folder"
    run(*data.fit, *small(), "--seed", 7, "--out", out)
    first = contents(out, RESULTS)
    assert first != contents(fitted.out, RESULTS)
    (out / "model.corregen").unlink()
    run(*shlex.split(summary(out)["command_line"])[1:])
    assert contents(out, RESULTS) == first


def test_set_wins_over_the_preset(data, tmp_path):
    options = ["--set", "epochs=1", "--set", "hidden=8", "--preset", "paper"]
    run(*data.fit, *options, "--out", tmp_path)
    settings = summary(tmp_path)["settings"]
    assert (settings["epochs"], settings["hidden"]) == (1, "8")
    assert settings["sinkhorn_rounds"] == 50


def test_the_settings_that_auto_records_repeat_its_fit(data, tmp_path):
    chosen, repeated = tmp_path / "chosen", tmp_path / "repeated"
    run(*data.fit, *BRIEF_AUTO, "--out", chosen)
    settings = summary(chosen)["settings"]
    assert settings["epochs"] == 6
    assert settings["warmup_epochs"] < 6
    run(*data.fit, *small(**settings), "--out", repeated)
    assert contents(repeated, RESULTS[1:]) == contents(chosen, RESULTS[1:])


def test_k_auto_reports_its_candidates(data, tmp_path):
    done = run("fit", *data.files, "-k", "auto", *small(), "--out", tmp_path)
    record = summary(tmp_path)
    scores = {c["clusters"]: c["score"] for c in record["cluster_candidates"]}
    assert len(scores) > 1
    assert scores[record["clusters"]] == max(scores.values())
    assert "cluster counts tried" in done.stdout


def test_an_interrupt_stops_the_other_commands_too(data, fitted, tmp_path):
    for words in [["audit"], ["predict", fitted.model], ["evaluate", "--labels", data.label_file]]:
        line = run_interrupted(*words, *data.files, "--out", tmp_path / "out")
        assert line == "corregen: interrupted"
        assert not (tmp_path / "out").exists()


def test_absent_views_give_empty_cells(tmp_path):
    views, _ = make_views(widths=(12, 9, 5))
    views[0][[1, 3]] = views[1][[2, 3]] = views[2][3] = np.nan
    files, out = save_views(tmp_path, views), tmp_path / "out"
    done = run("fit", *files, "-k", CLASSES, *small(), "--quiet", "--out", out)

    clusters = table(out / "clusters.csv")
    assert [i for i, row in enumerate(clusters) if row["cluster"] == ""] == [3]
    assert clusters[3]["confidence"] == ""
    pairs = table(out / "pairs.csv")
    empty = [(p["id"], p["view"]) for p in pairs if p["match_probability"] == ""]
    assert empty == [("1", "1"), ("1", "2"), ("2", "1"), ("3", "1"), ("3", "2")]
    warning = "1 sample is absent from every view, and so in no cluster"
    assert f"corregen: warning: {warning}" in messages(done)
    assert warning in summary(out)["warnings"]


def test_too_few_pairs_to_check(tmp_path):
    files = save_views(tmp_path, make_views(4)[0])
    done = run("fit", *files, "-k", 2, *small(), "--out", tmp_path)
    assert "were not checked" in messages(done)[-1]
    assert "look wrong" not in done.stdout
    assert summary(tmp_path)["mismatch_rate_reliable"] == [True, False]


def test_ids_stay_text_in_a_spreadsheet(tmp_path):
    guarded = ["=1+1", "+a", "-a", "@SUM(A1)", "-1+1", "-inf", "=a,b", "-"]
    plain = ["-5", "+1.5e3", "a=b", 'a "b", c', "a\nb", "a;=1", "<script>", "żółw"]
    ids = guarded + plain
    files = save_tables(tmp_path, make_views(len(ids))[0], ids)
    run("fit", *files, "-k", 2, *small(), "--out", tmp_path)

    expected = [f"'{name}" for name in guarded] + plain
    assert [row["id"] for row in table(tmp_path / "clusters.csv")] == expected
    pairs = table(tmp_path / "pairs.csv")
    assert [row["id"] for row in pairs] == expected
    assert {row["best_partner"] for row in pairs} <= set(expected)


def test_a_file_name_that_is_not_utf_8(data, tmp_path):
    odd = tmp_path / os.fsdecode(b"caf\xe9.npy")
    odd.write_bytes(data.files[0].read_bytes())
    run("fit", odd, data.files[1], "-k", 2, *small(epochs=1), "--out", tmp_path)
    assert summary(tmp_path)["views"][0]["name"].endswith("caf\ufffd.npy")


def test_a_terminal_gets_a_bar_with_the_time_left(data, tmp_path):
    screen, terminal = pty.openpty()
    environment = ENVIRONMENT | {"TERM": "xterm"}
    process = start(*data.fit, *small(), "-o", tmp_path, stderr=terminal, env=environment)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):  # how Linux says that the other end has closed
        while piece := os.read(screen, 4096):
            shown += piece
    os.close(screen)
    finish(process)
    assert re.search(rb"\rtrain \[[# ]+\] +\d+%, .*\d s left, epoch \d+/24", shown)
    assert shown.endswith(b"\r\x1b[K")


@pytest.mark.skipif(
    platform.machine() != "x86_64" or "avx2" not in Path("/proc/cpuinfo").read_text(),
    reason="needs a CPU far newer than Prescott",
)
def test_slow_blas_kernels_are_named_with_the_cure(data, tmp_path):
    def warning_with(core):
        words = [*data.fit, *small(epochs=1), "--quiet", "--out", tmp_path]
        done = run(*words, env=ENVIRONMENT | {"OPENBLAS_CORETYPE": core})
        return re.search(r"slow (\w+) kernels.* OPENBLAS_CORETYPE=(\w+)", done.stderr)

    slow, cure = warning_with("Prescott").groups()
    assert slow == "Prescott"
    assert warning_with(cure) is None


@pytest.mark.parametrize("options", [[], small(epochs=3)])
def test_one_view_alone_is_fitted_and_predicted_but_not_audited(data, tmp_path, options):
    view, out = data.files[0], tmp_path / "fit"
    run("fit", view, "-k", CLASSES, *options, "--labels", data.label_file, "--out", out)
    assert summary(out)["scores"]["acc"] > 0.95
    assert table(out / "pairs.csv") == []
    run("predict", out / "model.corregen", view, "--out", tmp_path / "new")
    assert table(tmp_path / "new/clusters.csv") == table(out / "clusters.csv")
    assert "only view" in refusal("audit", view, "--out", tmp_path / "audit")
