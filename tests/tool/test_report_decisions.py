"""Seeing each suspect in Chromium, deciding, and applying the decisions."""

import base64
from types import SimpleNamespace

import numpy as np
import pytest
from harness import BRIEF_AUTO, make_cohort, make_study, run, save_tables, save_views, swap, table

PIXEL = base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")
SWAPS = [(3, 40), (77, 150)]
REMOTE = "https://pictures.invalid/77.gif"


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    """Two swaps, a slipped run and a stranger's caption."""
    folder = tmp_path_factory.mktemp("gallery")
    (folder / "my #pictures").mkdir()
    images, texts = make_cohort()
    order = swap(np.arange(200), *SWAPS)
    order[100:130] = np.roll(order[100:130], 1)
    texts = texts[order]
    texts[9] = np.random.default_rng(5).normal(0, 4, 20)
    paths = [REMOTE if i == 77 else f"my #pictures/{i}.gif" for i in range(200)]
    for i in range(200):
        (folder / f"my #pictures/{i}.gif").write_bytes(PIXEL)
    lines = [f"s{i},{paths[i]},<b>about</b> {order[i]},site {i // 70}\n" for i in range(200)]
    (folder / "about.csv").write_text("id,path,caption,site\n" + "".join(lines))
    files = save_tables(folder, [images, texts])
    run(
        "audit",
        *files,
        "--samples",
        folder / "about.csv",
        "--pictures=path",
        "--out",
        folder / "audit",
    )
    return SimpleNamespace(files=files, out=folder / "audit")


def ticks(page):
    return dict(
        page.each(
            ".decision > label",
            "[node.querySelector('.name').textContent, node.firstChild.checked]",
        )
    )


def test_audit_untick_download_repair_and_audit_again(page, gallery, tmp_path):
    page.open(gallery.out)
    assert ticks(page) == {"s3": True, "s77": True, "s100": True, "s9": False}
    page.type("#filter-name", "s150")
    page.click(".decision input")
    page.open(gallery.out)
    assert ticks(page)["s77"] is False
    page.download()

    decisions = ["--decisions", page.downloads / "repairs.csv"]
    run("repair", gallery.out, *gallery.files, *decisions, "--out", tmp_path)
    run("audit", tmp_path / "view0.csv", tmp_path / "view1.csv", "--out", tmp_path / "again")
    left = {
        row["id"]: row["partner"]
        for row in table(tmp_path / "again/pairs.csv")
        if row["finding"] != "right"
    }
    assert left == {"s77": "s150", "s150": "s77", "s9": ""}


def test_a_suspect_shows_its_picture_both_captions_and_its_cause(page, gallery):
    page.open(gallery.out)
    assert "s100: rows 100 to 128 are off by one" in page.text("#suspect-rows")
    page.type("#filter-name", "s40")
    assert "s3: swapped with s40" in page.text(".decision")
    assert "caption: <b>about</b> 40" in page.text(".given")
    assert "caption: <b>about</b> 3\n" in page.text(".proposed")
    assert "Runner-up" in page.text(".rival")
    decoded = """const image = arguments[0]; image.loading = 'eager';
                 return image.decode().then(() => image.naturalWidth)"""
    assert page.driver.execute_script(decoded, page.one(".sample img")) == 1
    assert "Their texts in caption, site." in page.text("#holdings")


def test_no_remote_picture_is_asked_for_unbidden(page, gallery):
    page.open(gallery.out)
    assert "Load from pictures.invalid" in page.texts(".sample .picture button")
    assert REMOTE not in page.each("img", "node.src")


def test_the_suspects_are_filtered_by_a_column(page, gallery):
    page.open(gallery.out)
    page.select("#filter-column select", "site")
    page.type("#filter-column input", "site 0")
    assert ticks(page).keys() == {"s3", "s9"}
    page.click("#tick-none")
    page.click("#tick-shown")
    assert {row["id"] for row in page.download()} == {"s3", "s40", "s9"}
    assert "1 row will be dropped" in page.text("#repairs-note")


def test_view_0_at_fault_is_one_decision_that_mends_view_0(page, tmp_path):
    clean = make_cohort(views=3)
    files = save_views(tmp_path, [swap(clean[0], (3, 40)), *clean[1:]])
    run("audit", *files, "--out", tmp_path / "audit")
    page.open(tmp_path / "audit")
    assert ticks(page) == {"3": True}
    assert "view0.npy is at fault" in page.text(".decision")
    page.download()
    run(
        "repair",
        tmp_path / "audit",
        *files,
        "--decisions",
        page.downloads / "repairs.csv",
        "--out",
        tmp_path / "mended",
    )
    assert np.array_equal([np.load(tmp_path / "mended" / file.name) for file in files], clean)


def test_a_sure_swap_is_shown_among_few_pairs(page, tmp_path):
    images = make_cohort(40)[0]
    run("audit", *save_views(tmp_path, [images, swap(images, (3, 30)) + 0.01]), "--out", tmp_path)
    page.open(tmp_path)
    assert ticks(page) == {"3": True}


def test_a_match_has_its_report(page, tmp_path):
    first = make_cohort()[0]
    run("match", *save_views(tmp_path, [first, first[::-1][:180] + 0.01]), "--out", tmp_path)
    page.open(tmp_path)
    assert page.text("h1") == "Two piles, of 200 and 180 rows"
    assert "180 pairs found" in page.text("#verdicts")
    assert {int(row["id"]) + int(row["partner"]) for row in page.download()} == {199}


def test_the_map_is_coloured_and_filtered_by_columns_and_batches_are_listed(page, tmp_path):
    views, _, donors = make_study()
    (tmp_path / "about.csv").write_text(
        "id,donor,age\n" + "".join(f"s{i},d{d},{i // 3}\n" for i, d in enumerate(donors))
    )
    about = ["--samples", tmp_path / "about.csv", "--batch-column=donor"]
    run("fit", *save_tables(tmp_path, views), *about, "-k", 3, *BRIEF_AUTO, "--out", tmp_path)
    page.open(tmp_path)
    page.select("#coloring", "batch")
    assert page.texts("#map-legend .entry") == ["d0", "d1", "d2"]
    page.select("#coloring", "age")
    page.select("#map-filter select", "age")
    page.type("#map-filter input", "> 89")
    assert "Coloured by age, with 30 that pass the filter" in page.text("#map-legend")
    assert page.texts("#batches td:first-child") == ["d0", "d1", "d2"]
    assert len(page.texts("#batches .shares span")) == 9
