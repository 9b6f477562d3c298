"""report.html, as Chromium shows it."""

import html
import json
import os
import re
import subprocess
import urllib.parse
from pathlib import Path

import numpy as np
import pytest
from harness import (
    PATIENCE,
    column,
    make_views,
    run,
    save_tables,
    save_views,
    small,
    summary,
)

TRICKS = [
    "<script>alert(1)</script>",
    "</script><marquee>",
    "<!--<script>",
    "<img src=x onerror=alert(1)>",
    "=1+1",
    "&amp;",
    'a\\"b',
    "\u2028żółw",
]
MARKUP = [f"{trick}{copy}" for trick in TRICKS for copy in range(5)]
CHROMIUM = [
    os.environ.get("CHROMIUM", "chromium"),
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update"),
    *("--disable-sync", "--enable-logging=stderr", "--dump-dom"),
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


def page_of(folder):
    return (folder / "report.html").read_text(encoding="utf-8")


def data_of(folder):
    return json.loads(re.search(r'id="data">(.*?)</script>', page_of(folder))[1])


def browse(folder, frames):
    """Loads pages, each at its width. Returns what probe.js saw, and the console."""
    probe = Path(__file__).with_name("probe.js").read_text()
    wrapper = f'<!DOCTYPE html><meta charset="utf-8"><script>{probe}</script>'
    for name, (page, width) in frames.items():
        wrapper += f'<iframe name={name} width={width} srcdoc="{html.escape(page)}"></iframe>'
    (folder / "wrapper.html").write_text(wrapper, encoding="utf-8")
    words = [*CHROMIUM, f"--user-data-dir={folder}/profile", folder / "wrapper.html"]
    done = subprocess.run(words, capture_output=True, text=True, check=True, timeout=PATIENCE)
    console = [line for line in done.stderr.splitlines() if ":CONSOLE" in line]
    body = re.search(r"<body>(%7B.*)</body>", done.stdout)
    assert body, console
    return json.loads(urllib.parse.unquote(body[1])), console


@pytest.fixture(scope="module")
def markup(tmp_path_factory):
    """A fit of three views whose ids, labels and file names are all markup."""
    folder = tmp_path_factory.mktemp("markup") / "<marquee>"
    folder.mkdir()
    views, labels = make_views(len(MARKUP), widths=(12, 9, 5))
    files = save_tables(folder, views, MARKUP)
    (folder / "labels.csv").write_text("".join(f"<img src={c}>\n" for c in labels))
    words = ["fit", *files, "-k", "auto", "--labels", folder / "labels.csv"]
    run(*words, *small(), "--out", folder)
    return folder


@pytest.fixture(scope="module")
def seen(data, fitted, markup, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    one_row = save_views(folder, [view[:1] for view in data.views])
    run("predict", fitted.model, *one_row, "--out", folder)
    frames = {
        "desktop": (page_of(fitted.out), 1280),
        "phone": (page_of(fitted.out), 360),
        "markup": (page_of(markup), 360),
        "one_row": (page_of(folder), 800),
        "faulty": (page_of(folder) + "<script>plantedFault()</script>", 800),
    }
    pages, console = browse(folder, frames)
    return pages | {"console": console}


def test_the_only_script_error_is_the_planted_one(seen):
    (line,) = seen["console"]
    assert "plantedFault is not defined" in line


@pytest.mark.parametrize("name", ["desktop", "phone", "markup", "one_row"])
def test_the_page_fits_and_is_filled_in(seen, name):
    assert not seen[name]["overflows"]
    assert not seen[name]["undefinedValues"]
    assert seen[name]["hovered"]


def test_the_page_shows_the_results(seen, fitted):
    page, record = seen["desktop"], summary(fitted.out)
    assert "300 samples in 3 clusters" in page["header"]
    assert f"{record['suspect_pairs'][1]} of 300 pairs look wrong" in page["header"]
    assert page["recolored"]
    sizes = enumerate(record["cluster_sizes"])
    assert page["sizes"] == [f"cluster {c}: {size} samples" for c, size in sizes]
    assert sum(int(tip.split()[-2]) for tip in page["confusion"]) == 300
    assert page["heatMaps"] == ["Early, epoch 7", "Midway, epoch 15", "Late, epoch 24"]
    assert page["command"] == record["command_line"]

    match = column(fitted.out / "pairs.csv", "match_probability")
    assert match[list(map(int, page["suspects"]))].tolist() == sorted(match)[:50]


def test_markup_stays_text(seen, markup):
    page = seen["markup"]
    assert page["markupFromData"] == 0
    assert sorted(page["suspects"]) == sorted(MARKUP)
    assert set(page["hovered"]) <= set(MARKUP)
    assert all(tip.startswith("class <img src=") for tip in page["confusion"])
    assert "<marquee>" in page["command"]
    assert data_of(markup)["summary"] == summary(markup)


def test_the_page_fetches_nothing(fitted):
    assert not re.search(r"<link|\b(src|href)=|url\(|@import", page_of(fitted.out))


def test_the_map_keeps_neighbours_together(fitted):
    points = data_of(fitted.out)["figures"]["map"]
    places = np.array([[point["x"], point["y"]] for point in points])
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(1)[:, 1]
    embedding = np.load(fitted.out / "embedding.npy")
    close = (-embedding @ embedding.T).argsort(1)[:, :21]
    assert (close == nearest[:, None]).any(1).mean() > 0.75  # 0.2 if only clusters held


def test_the_page_stays_small_with_many_rows_classes_and_long_ids(fitted, tmp_path):
    rows = 7000
    ids = [f"{'<' * 200}{i}" for i in range(rows)]
    files = save_tables(tmp_path, make_views(rows)[0], ids)
    np.save(tmp_path / "labels.npy", np.arange(rows) % 4000)
    words = ["predict", fitted.model, *files, "--labels", tmp_path / "labels.npy"]
    run(*words, "--out", tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 5_000_000
    figures = data_of(tmp_path)["figures"]
    assert len({point["id"] for point in figures["map"]}) == 5000
    assert sum(figures["pairs"][0]["histogram"]) == rows
    assert len(figures["confusion"]["lines"]) == 100
    assert len(np.load(tmp_path / "embedding.npy")) == rows
