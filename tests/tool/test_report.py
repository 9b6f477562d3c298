"""report.html, used in Chromium by clicking and typing, against the run's own CSV files."""

import re
import subprocess
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse
from browser import data_of, page_of
from harness import (
    ENVIRONMENT,
    TOOL,
    make_views,
    run,
    save_tables,
    save_views,
    small,
    summary,
    table,
)
from selenium.webdriver import Keys

ACCUSATIONS = {"moved": "Moved", "duplicate": "Duplicate", "wrong": "Wrong"}
TRICKS = [
    *("<script>alert(1)</script>", "</script><marquee>", "<!--<script>", "&amp;", "=1+1", "-1e"),
    *("<img src=x onerror=alert(1)>", 'a\\"b;c,', "\u2028żółw", "long" * 30),
]
MARKUP = [f"{trick}{copy}" for copy in range(24) for trick in TRICKS]
COUNT_COLOURED_PIXELS = """node.getContext("2d").getImageData(0, 0, node.width, node.height).data
    .filter((opacity, i) => i % 4 == 3 && opacity > 200).length"""


def fit(folder, files, *words):
    run("fit", *files, *small(epochs=3), *words, "--out", folder)


def made_up(like, rows, clusters, id_prefix, out):
    program = Path(TOOL).with_name("made_up_report")
    words = [program, like / "summary.json", rows, clusters, id_prefix, out]
    subprocess.run(list(map(str, words)), check=True, env=ENVIRONMENT)
    return out


@pytest.fixture(scope="module")
def runs(fitted, tmp_path_factory):
    """The folder of each kind of run."""
    names = ["cells", "markup", "clean", "unrelated", "tiny", "unaudited", "one_row", "hundred"]
    names += ["one_view"]
    runs = SimpleNamespace(**{name: tmp_path_factory.mktemp(name) for name in names})

    views, labels = make_views(swapped=60)
    views[1][-10:] = views[1][-10:, ::-1]
    files = save_tables(runs.cells, views, [f"cell-{i}" for i in range(len(labels))])
    (runs.cells / "labels.csv").write_text("".join(f"kind {c}\n" for c in labels))
    fit(runs.cells, files, "-k", 3, "--labels", runs.cells / "labels.csv")

    folder = runs.markup / "<marquee>"
    folder.mkdir()
    views, labels = make_views(len(MARKUP), widths=(12, 9, 5), swapped=40)
    views[2][-7:] = views[1][-2] = views[0][-2] = np.nan
    files = save_tables(folder, views, MARKUP)
    files[0].write_text(files[0].read_text().replace('"x', '"<img src=x>', 12))
    (folder / "labels.csv").write_text("".join(f"<img src={c}>\n" for c in labels))
    fit(runs.markup, files, "-k", "auto", "--labels", folder / "labels.csv")

    views, _ = make_views()
    run("audit", *save_views(runs.clean, views), "--out", runs.clean)
    noise = np.random.default_rng(2).normal(size=views[1].shape)
    run("audit", *save_views(runs.unrelated, [views[0], noise]), "--out", runs.unrelated)
    fit(runs.tiny, save_views(runs.tiny, [view[:12] for view in views]), "-k", 3)
    fit(runs.unaudited, save_views(runs.unaudited, views), "-k", 3, "--set=audit=off")
    fit(runs.one_view, save_views(runs.one_view, views[:1]), "-k", 3)
    one_row = save_views(runs.one_row, [view[:1] for view in views])
    run("predict", fitted.model, *one_row, "--out", runs.one_row)
    made_up(runs.cells, 2000, 100, "s", runs.hundred)
    return runs


def by_id(path):
    return {row["id"]: row for row in table(path)}


def suspects_in(folder):
    return [row for row in table(folder / "pairs.csv") if row["finding"] in ACCUSATIONS]


def shown_suspects(page):
    return page.texts(".decision > label .name:first-child")


def assert_same_repairs(downloaded, expected):
    """A sample that only loses its row to a move needs no line."""

    def texts(rows):
        return {tuple(row[key] for key in ("id", "view", "partner", "finding")) for row in rows}

    moves = texts(row for row in expected if row["partner"])
    assert moves
    assert moves <= texts(downloaded) <= texts(expected)


def assert_whole(page):
    assert not re.search("NaN|undefined|null|Infinity", "".join(page.texts("header, main")))
    assert page.each("html", "node.scrollWidth - node.clientWidth") == [0]


def test_the_verdict_gives_the_count_the_rate_and_the_views(page, runs):
    page.open(runs.cells)
    record, findings = summary(runs.cells), Counter(r["finding"] for r in suspects_in(runs.cells))
    low, high = record["mismatch_interval"][1]
    assert page.text("h1") == "300 samples in 3 clusters"
    assert f"{findings.total()} of 300 pairs look wrong" in page.text("#verdicts")
    assert f"For {findings['moved']} the right partner was found" in page.text("#verdicts")
    rate = f"{record['mismatch_rate'][1]:.1%} (90% interval {low:.1%} to {high:.1%})"
    assert rate in page.text("#verdicts")
    cells = np.reshape(page.texts("#views td"), (2, 4))
    assert cells[:, 1].tolist() == ["view0.csv", "view1.csv"]
    weights = [int(text[:-1]) / 100 for text in cells[:, 3]]
    assert weights == pytest.approx(record["view_weights"], abs=0.0051)
    page.click("#next button")
    assert page.focus() == page.one("#suspects-title")
    assert page.text("#command") == record["command_line"]
    assert_whole(page)


def test_a_sample_is_found_by_name(page, runs):
    page.open(runs.cells)
    pair = next(row for row in suspects_in(runs.cells) if row["finding"] == "moved")
    name, clusters = pair["id"], by_id(runs.cells / "clusters.csv")
    page.type("#query", "CELL-29")
    assert page.text("#matches .pager span") == "1 to 6 of 11"
    page.type("#query", "nobody")
    assert page.text("#matches") == "No sample here has such a name."

    page.type("#query", name, Keys.ENTER)
    facts = page.facts("#card")
    assert page.text("#card h3") == name
    assert facts["In"] == f"Cluster {clusters[name]['cluster']}"
    assert facts["Label"] == f"kind {list(clusters).index(name) % 3}"
    assert facts["Right partner"] == pair["partner"]
    assert "Moved: the pair is wrong" in page.text("#card .pair")

    embedding = np.load(runs.cells / "embedding.npy").astype(float)
    distances = np.linalg.norm(embedding - embedding[list(clusters).index(name)], axis=1)
    shown = [list(clusters).index(other) for other in page.texts("#card .neighbors button")]
    assert distances[shown] == pytest.approx(np.sort(distances)[1:7], abs=1e-3)

    page.click("#card .pair button")
    assert page.text("#card h3") == pair["partner"]
    assert page.focus() == page.one("#card")


def test_a_cluster_shows_its_facts_and_stands_out(page, runs):
    page.open(runs.cells)
    (before,) = page.each("#map canvas", COUNT_COLOURED_PIXELS)
    page.click("#cluster-list [value='1']")
    assert 0 < page.each("#map canvas", COUNT_COLOURED_PIXELS)[0] < 0.6 * before

    members = [row for row in table(runs.cells / "clusters.csv") if row["cluster"] == "1"]
    facts = page.facts("#card")
    assert facts["Size"].startswith(f"{len(members)} samples")
    stability = summary(runs.cells)["cluster_stability"][1]
    in_words = "not measured" if stability is None else f"{stability:.2f}"
    assert facts["Stability, from 0 to 1"].startswith(in_words)
    shown = page.texts("#card .members li button")
    page.click("#card .members .pager button", "Next")
    shown += page.texts("#card .members li button")
    confidence = {row["id"]: float(row["confidence"]) for row in members}
    best = sorted(confidence.values(), reverse=True)[:20]
    assert len(set(shown)) == 20
    assert [confidence[name] for name in shown] == pytest.approx(best, abs=1e-3)

    markers = [row for row in table(runs.cells / "markers.csv") if row["cluster"] == "1"]
    expected = [[row["feature"] for row in markers if row["view"] == v][:5] for v in "01"]
    assert page.texts("#card .markers button") == expected[0] + expected[1]
    page.click("#card .markers button")
    assert f"Coloured by {expected[0][0]} of view0.csv" in page.text("#map-legend")


def test_a_markers_colours_follow_its_dense_or_sparse_column(tmp_path):
    dense, counts = make_views()[0]
    views = [dense.astype(float), np.maximum(counts, 0).round()]
    np.save(tmp_path / "dense.npy", np.asfortranarray(views[0]))
    scipy.sparse.save_npz(tmp_path / "counts.npz", scipy.sparse.csr_matrix(views[1]))
    fit(tmp_path, [tmp_path / "dense.npy", tmp_path / "counts.npz"], "-k", 3)
    markers = data_of(tmp_path)["figures"]["markers"]
    assert {marker[1] for marker in markers} == {0, 1}
    for _, view, feature, *_, levels in markers:
        steps = np.interp(views[view][:, feature], [levels["low"], levels["high"]], [0, 25])
        assert [ord(c) - ord("A") for c in levels["letters"]] == pytest.approx(steps, abs=0.501)


def test_the_map_colours_zooms_and_opens_a_dot(page, runs):
    page.open(runs.cells)
    pictures = set()
    legends = {"Finding": "Moved", "Label": "kind 2", "Match probability": "0", "Cluster": "2"}
    for name, entry in legends.items():
        page.select("#coloring", name)
        assert entry in page.text("#map-legend")
        pictures.update(page.each("#map canvas", "node.toDataURL()"))
    assert len(pictures) >= 3  # the labels may be the clusters

    def rings():
        return np.array(
            page.each("#map-marks circle", "[node.cx, node.cy].map(c => c.baseVal.value)")
        )

    page.type("#query", "cell-100", Keys.ENTER)
    before = rings()
    page.click("#zoom-in")
    assert rings() - rings()[-1] == pytest.approx(2 * (before - before[-1]), abs=0.01)

    for _ in range(4):
        page.click("#zoom-in")
    neighbor, size = page.texts("#card .neighbors button")[0], page.one("#map").size
    page.type("#query", neighbor, Keys.ENTER)
    place = rings()[-1] - [size["width"] / 2, size["height"] / 2]
    page.click("#card .bar button")
    page.click_at("#map", *place.round())
    assert page.text("#card h3") == neighbor


def test_a_failed_search_clears_the_card(page, runs):
    page.open(runs.cells)
    page.type("#query", "cell-7", Keys.ENTER)
    page.type("#query", "nobody", Keys.ENTER)
    assert page.text("#matches") == "No sample here has such a name."
    assert "cell-7" not in page.text("#card")


def test_a_level_is_chosen_named_and_exported(page, runs):
    page.open(runs.cells)
    levels = table(runs.cells / "levels.csv")
    heading = list(levels[0])[-1]
    expected = [row["id"] for row in levels if row[heading] == "1"]
    level = f"{len({row[heading] for row in levels})} clusters"
    page.select("#level", level)
    page.click("#cluster-list [value='1']")
    assert page.facts("#card")["Size"].startswith(f"{len(expected)} samples")
    page.type("#cluster-name", "=T, cells")
    members = page.download("#export-cluster", "members_1.csv")
    assert [(row["id"], row["name"]) for row in members] == [(i, "'=T, cells") for i in expected]

    page.open(runs.cells)
    assert "T, cells" not in page.text("#cluster-list")
    page.select("#level", level)
    assert "=T, cells" in page.text("#map-legend")
    assert len(page.download("#export-all", "members.csv")) == 300


def test_names_stay_text(page, runs):
    page.open(runs.markup)
    page.click("#tick-shown")
    assert_same_repairs(page.download(), suspects_in(runs.markup))
    assert set(shown_suspects(page)) <= set(MARKUP)
    page.click("#cluster-list [value='0']")
    assert page.texts("#card .markers button")[0].startswith("<img src=x>")
    page.select("#coloring", "Label")
    page.type("#query", MARKUP[1], Keys.ENTER)
    assert page.text("#card h3") == MARKUP[1]
    assert page.facts("#card")["Label"] == "<img src=1>"
    assert page.texts("img, marquee") == []
    assert data_of(runs.markup)["summary"] == summary(runs.markup)


@pytest.mark.parametrize(
    ("name", "sentences"),
    [
        ("clean", ["None of the 300 pairs looks wrong", "no pair to repair", "corregen fit"]),
        ("unrelated", ["say too little about each other. Nobody is accused"]),
        ("tiny", ["None of the 12 pairs looks wrong", "may blur the clusters"]),
        ("unaudited", ["because the setting audit is off", "corregen audit"]),
        ("one_row", ["1 sample in 1 of 3 clusters"]),
    ],
)
def test_a_run_without_suspects_says_why(page, runs, name, sentences):
    page.open(getattr(runs, name), width=360)
    for sentence in sentences:
        assert sentence in page.text("header")
    assert "There are no suspects" in page.text("#pairs")
    assert shown_suspects(page) == []
    page.type("#query", "0", Keys.ENTER)
    assert not any(word in page.text("#card .pair") for word in ACCUSATIONS.values())
    assert_whole(page)


def test_absent_rows_and_a_chosen_count_are_explained(page, runs):
    page.open(runs.markup)
    assert "view2.csv lacks 7 samples. Their pairs cannot be checked" in page.text("#trust")
    assert "The data chose the count" in page.text("#trust")
    assert "The dot marks the count that was chosen" in page.text("#candidates")
    page.type("#query", MARKUP[-1], Keys.ENTER)
    assert "Absent: a row of the pair is missing" in page.texts("#card .pair")[1]
    assert page.facts("#card")["Missing from"] == "view2.csv"
    page.type("#query", MARKUP[-2], Keys.ENTER)
    assert "absent from every view, and so in no cluster" in page.text("#card")


def test_a_hundred_clusters_can_each_be_told(page, runs):
    page.open(runs.hundred)
    numbers = sorted(map(str, range(100)))
    assert sorted(page.texts("#map-tags text")) == numbers
    assert sorted(page.texts("#map-legend .entry")) == numbers
    assert len(set(page.each("#map-legend .swatch", "node.style.background"))) == 100
    assert sorted(page.texts("#confusion .column")) == numbers
    assert page.texts("#confusion .row") == [f"kind {c}" for c in range(100)]
    page.click("#cluster-list [value='98']")
    assert page.facts("#card")["Stability, from 0 to 1"] == "0.55, unstable"
    page.click("#confusion .cell")
    assert "class kind 0, cluster 0: 20 samples" in page.text("#confusion-legend")


def test_the_keyboard_reaches_everything_and_keeps_its_place(page, runs):
    page.open(runs.cells)
    page.driver.execute_script(
        "window.reached = new Set(); addEventListener('focusin', e => reached.add(e.target))"
    )
    controls = "button, select, input:not([type=radio]), :checked[type=radio], [tabindex='0']"
    page.press(*[Keys.TAB] * len(page.texts(controls)))
    missed = page.each(controls, "node.checkVisibility() && !reached.has(node) && node.outerHTML")
    assert not any(missed)

    page.one("#cluster-list :checked").send_keys(Keys.DOWN)
    assert page.text("#card h3") == "Cluster 0"
    page.one("#map").send_keys("p")
    members = [row["id"] for row in table(runs.cells / "clusters.csv") if row["cluster"] == "0"]
    assert page.text("#card h3") == members[-1]
    page.press("nn")
    assert page.text("#card h3") == members[1]
    page.press("++")
    seen = set()
    for key in (Keys.LEFT, Keys.UP, Keys.RIGHT, Keys.DOWN):
        page.press(key)
        seen.add(page.text("#card h3"))
    assert len(seen) > 1
    assert page.focus() == page.one("#map")

    for selector in ("#suspect-rows .pager button:last-child", "#tick-none"):
        page.one(selector).send_keys(*[Keys.ENTER] * 6)
        assert page.focus() == page.one(selector)


def test_a_phone_loses_nothing_in_the_dark(page, runs):
    page.open(runs.markup)
    cells = "#suspect-rows .side, #views td, #map-hints, .cluster-line span"
    assert page.each("body", "getComputedStyle(node).backgroundColor") == ["rgb(255, 255, 255)"]
    wide = page.each(cells, "node.checkVisibility() && node.innerText")

    page.open(runs.markup, width=360, scheme="dark")
    assert page.each("body", "getComputedStyle(node).backgroundColor") == ["rgb(20, 24, 31)"]
    assert page.each(cells, "node.checkVisibility() && node.innerText") == wide
    page.select("#sorting", "Name")
    page.type("#query", "longlong", Keys.ENTER)
    assert_whole(page)


def test_every_figure_prints_whole_with_its_legend(page, runs):
    page.open(runs.hundred, width=700, scheme="dark", media="print")
    page.driver.execute_script("byId('zoom-in').click(); dispatchEvent(new Event('beforeprint'))")
    assert len(page.texts("#map-tags text")) == 100
    assert page.text("#map-legend").startswith("Coloured by cluster")
    assert page.each("body", "getComputedStyle(node).backgroundColor") == ["rgb(255, 255, 255)"]
    assert len(page.texts("#printed-clusters tbody tr")) == 100
    assert len(page.texts("#printed-suspects tbody tr")) == 500
    assert "All 500 suspects. Print holds up to 2,000." in page.text("#pairs")
    cropped = "Math.max(node.scrollWidth - node.clientWidth, node.scrollHeight - node.clientHeight)"
    assert page.each("#printed-clusters, #side-scroll, #confusion", cropped) == [0, 0, 0]
    assert_whole(page)


def test_the_page_fetches_nothing(runs):
    assert not re.search(r"<link|<[^<>]* (src|href)=|url\(|@import", page_of(runs.cells))
    assert "default-src 'none'" in page_of(runs.cells)
    assert "Copyright 2010-2017 Mike Bostock" in page_of(runs.cells)


def test_the_map_keeps_neighbours_together(fitted):
    places = np.reshape(data_of(fitted.out)["figures"]["map"]["places"], (-1, 2))
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(1)[:, 1]
    embedding = np.load(fitted.out / "embedding.npy")
    close = (-embedding @ embedding.T).argsort(1)[:, :21]
    assert (close == nearest[:, None]).any(1).mean() > 0.75  # 0.2 if only clusters held


def test_a_million_rows_keep_the_suspects_first_and_say_so(page, runs, tmp_path):
    made_up(runs.cells, 1_000_000, 100, "", tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 10_000_000
    rows = np.array(data_of(tmp_path)["figures"]["samples"]["id"], int)
    assert np.mean(rows[:10_000] % 100 < 25) == pytest.approx(0.25, abs=0.02)  # a fair map
    assert (rows[10_000:] % 100 < 20).all()

    page.open(tmp_path)
    assert f"holds {len(rows):,} of the 1,000,000 samples" in page.text("#left-out")
    assert f"{sum(rows % 100 < 25):,} of the 250,000" in page.text("#suspects-note")
    page.type("#query", str(rows[-1]), Keys.ENTER)
    assert page.facts("#card")["Right partner"] == str(rows[-1] ^ 1)
    assert "on the map, along the embedding's leading axes" in page.text("#card .neighbors")
    assert {int(name) % 100 for name in page.texts("#card .neighbors button")} == {rows[-1] % 100}


def test_long_ids_and_many_classes_stay_within_the_size(runs, tmp_path):
    made_up(runs.cells, 20_000, 2000, "<" * 100, tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 10_000_000
    figures = data_of(tmp_path)["figures"]
    assert all(re.fullmatch(r"<{100}\d+", name) for name in figures["samples"]["id"])
    assert np.shape(figures["labels"]["confusion"]["counts"]) == (150, 150)


def test_one_view_alone_has_no_word_of_pairs(page, runs):
    page.open(runs.one_view)
    page.type("#query", "0", Keys.ENTER)
    assert "3 clusters" in page.text("header")
    assert "pair" not in page.text("header") + page.text("#card") + page.text("#pairs")
