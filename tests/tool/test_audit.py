"""The audit command, and the repair that it shares with fit and predict."""

import os
import re
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from harness import (
    PAIR_COLUMNS,
    contents,
    make_counts,
    run,
    save_tables,
    save_views,
    small,
    summary,
    table,
)

ROWS = 300
FINDINGS = ["right", "moved", "duplicate", "wrong", "unfamiliar", "unsure", "absent"]
MOVES = {3: 7, 7: 3, 10: 11, 11: 12, 12: 10}  # a swap and a cycle: sample -> where its row lies
ABSENT = 20


def telling_views(count):
    """Views that share enough traits to tell each sample from all the others."""
    random = np.random.default_rng(2)
    traits = random.normal(size=(ROWS, 16))
    noise = 0.2 * random.normal(size=(count, ROWS, 24))
    return list(traits @ random.normal(size=(count, 16, 24)) + noise)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """The audit of two tables with MOVES and an absent row."""
    folder = tmp_path_factory.mktemp("mixed")
    views = telling_views(2)
    views[1][list(MOVES.values())] = views[1][list(MOVES)]
    views[1][ABSENT] = np.nan
    files = save_tables(folder, views, [f"s{i}" for i in range(ROWS)])
    done = run("audit", *files, "--out", folder / "out")
    return SimpleNamespace(files=files, out=folder / "out", done=done)


def check_repair(folder):
    pairs = table(folder / "pairs.csv")
    assert ",".join(pairs[0]) == PAIR_COLUMNS
    changed = {p["id"]: (p["finding"], p["partner"]) for p in pairs if p["partner"] != p["id"]}
    expected = {f"s{sample}": ("moved", f"s{place}") for sample, place in MOVES.items()}
    assert changed == expected | {f"s{ABSENT}": ("absent", "")}
    assert all(float(pairs[sample]["partner_probability"]) > 0.5 for sample in MOVES)
    assert {pair["at_fault"] for pair in pairs} == {""}


def test_audit_names_the_right_partners(mixed):
    assert sorted(os.listdir(mixed.out)) == ["pairs.csv", "report.html", "summary.json"]
    check_repair(mixed.out)


def test_each_change_has_its_cause_and_its_group(mixed):
    pairs = table(mixed.out / "pairs.csv")
    told = {
        row: tuple(pairs[row][key] for key in ("cause", "related", "change_group")) for row in MOVES
    }
    cycle = dict.fromkeys([10, 11, 12], ("cycle", "", "1"))
    assert told == {3: ("swap", "s7", "0"), 7: ("swap", "s3", "0")} | cycle
    assert summary(mixed.out)["link"][1] == "rows"
    assert summary(mixed.out)["similar_swap_recall"][1] > 0.8


def test_a_slipped_run_is_named(tmp_path):
    first, second = telling_views(2)
    second[100:201] = np.roll(second[100:201], 1, axis=0)
    done = run("audit", *save_views(tmp_path, [first, second]), "--out", tmp_path)
    slip = {"first_row": 100, "last_row": 199, "offset": 1, "view": 1}
    assert summary(tmp_path)["slips"] == [slip]
    assert "rows 100 to 199, counted from 0, are off by +1" in done.stdout


def test_a_file_in_another_order_gets_no_rate(tmp_path):
    first, second = telling_views(2)
    shuffled = np.random.default_rng(0).permutation(second)
    done = run("audit", *save_views(tmp_path, [first, shuffled]), "--out", tmp_path)
    assert summary(tmp_path)["link"][1] == "none"
    assert summary(tmp_path)["mismatch_interval"][1] == [0, 1]
    assert "another order" in done.stderr
    assert "%" not in done.stdout


def test_fit_and_predict_name_them_too(mixed, tmp_path):
    run("fit", *mixed.files, "-k", 2, *small(epochs=1), "--out", tmp_path)
    check_repair(tmp_path)
    run("predict", tmp_path / "model.corregen", *mixed.files, "--out", tmp_path / "new")
    check_repair(tmp_path / "new")


def test_both_summaries_count_each_finding(mixed):
    found = Counter(pair["finding"] for pair in table(mixed.out / "pairs.csv"))
    assert summary(mixed.out)["finding_counts"][1] == {name: found[name] for name in FINDINGS}
    assert mixed.done.stdout.startswith("300 samples in 2 views")
    assert ", ".join(f"{found[name]} {name}" for name in FINDINGS) in mixed.done.stdout


def test_the_rate_has_an_interval(mixed):
    record = summary(mixed.out)
    low, high = record["mismatch_interval"][1]
    assert 0 <= low <= record["mismatch_rate"][1] <= high < 0.2
    printed = re.search(r"90% interval: (\S+)% to (\S+)%", mixed.done.stdout).groups()
    assert list(map(float, printed)) == pytest.approx([100 * low, 100 * high], abs=0.051)


def test_the_summary_has_only_what_an_audit_knows(mixed, tmp_path):
    record = summary(mixed.out)
    assert not {"clusters", "scores", "view_weights"} & set(record)
    assert "epochs" not in record["settings"]
    run("audit", *mixed.files, "--set", "preprocess=center", "--seed", 5, "--out", tmp_path)
    settings = summary(tmp_path)["settings"]
    assert (settings["preprocess"], settings["seed"]) == ("center,center", 5)


def test_a_preset_fixes_the_preprocessing(tmp_path):
    files = save_views(tmp_path, make_counts()[0])
    run("audit", *files, "--out", tmp_path)
    assert summary(tmp_path)["settings"]["empty_rows"] == "absent,absent"
    run("audit", *files, "--preset", "compact", "--out", tmp_path)
    settings = summary(tmp_path)["settings"]
    assert set(settings["preprocess"].split(",")) == {"standardize"}
    assert settings["empty_rows"] == "present"


def test_labels_change_nothing_in_an_audit(mixed, data, tmp_path):
    run("audit", *mixed.files, "--labels", data.label_file, "--out", tmp_path)
    assert contents(tmp_path, ["pairs.csv"]) == contents(mixed.out, ["pairs.csv"])


def test_three_views_tell_which_is_at_fault(tmp_path):
    views = telling_views(3)
    views[0][[1, 2]] = views[0][[2, 1]]
    views[2][[5, 6]] = views[2][[6, 5]]
    done = run("audit", *save_views(tmp_path, views), "--out", tmp_path)
    faults = {p["id"]: p["at_fault"] for p in table(tmp_path / "pairs.csv") if p["at_fault"]}
    assert faults == {"1": "0", "2": "0", "5": "2", "6": "2"}
    assert summary(tmp_path)["at_fault_counts"] == [2, 0, 2]
    assert "view 0 disagrees with all the others about 2 samples" in done.stdout


def test_claims_hold_among_near_twins_where_nearly_all_pairs_are_wrong(tmp_path):
    rng, rows, columns, moved = np.random.default_rng(2), 3000, 128, 2850
    has_twins = rng.random(rows) < 0.6
    family = np.where(has_twins, rng.integers(rows // 10, size=rows), rows + np.arange(rows))
    samples = rng.normal(size=(2 * rows, columns))[family] + 0.3 * rng.normal(size=(rows, columns))
    samples *= np.arange(1, columns + 1) ** -0.3
    first, second = (
        samples + 0.39 * rng.gamma(4, 1 / 4, size=(rows, 1)) * rng.normal(size=samples.shape)
        for _ in range(2)
    )
    origin = np.r_[rng.permutation(moved), moved:rows]
    run("audit", *save_views(tmp_path, [first, second[origin]]), "--out", tmp_path)
    changes = [pair for pair in table(tmp_path / "pairs.csv") if pair["finding"] == "moved"]
    assert len(changes) > moved / 5
    assert np.mean([origin[int(pair["partner"])] == int(pair["id"]) for pair in changes]) > 0.94
