"""to_html writes the tool's page, which tests/tool tries in a browser."""

import json
import pickle
import re
import subprocess

import corregen
import numpy as np
import pandas as pd
import pytest
from samples import BUILD, ROWS, frames

DATA = re.compile(r'(?<=id="data">).*?(?=</script>)')


def data_of(path):
    return json.loads(DATA.search(path.read_text())[0])


def test_an_audits_page_is_the_tools(sample, tmp_path):
    views = frames(sample.views)
    about = pd.DataFrame(
        {"caption": [f"<ż{i}>" for i in range(ROWS)], "path": "a.png"}, views[0].index
    )
    files = [tmp_path / f"{name}.csv" for name in ("a", "b", "about")]
    for table, file in zip([*views, about], files, strict=True):
        table.to_csv(file, index_label="id")
    words = [
        "audit",
        *files[:2],
        "--samples",
        files[2],
        "--pictures=path",
        "--threads=1",
        "--out",
        tmp_path,
    ]
    subprocess.run([BUILD / "corregen", *words], check=True, capture_output=True)
    report = pickle.loads(pickle.dumps(corregen.audit(views, n_jobs=1)))
    report.to_html(tmp_path / "own.html", samples=about[::-1], pictures="path")

    pages = [tmp_path / "own.html", tmp_path / "report.html"]
    own, tools = map(data_of, pages)
    assert len({DATA.sub("", page.read_text()) for page in pages}) == 1
    assert own["figures"]["suspects"]["pairs"] == tools["figures"]["suspects"]["pairs"]
    assert own["figures"]["samples"]["notes"][0] == tools["figures"]["samples"]["notes"][0]
    assert own["summary"]["finding_counts"] == tools["summary"]["finding_counts"]


def test_a_model_and_its_cut_have_their_map(model, tmp_path):
    for shown in (model, model.cut(5)):
        shown.to_html(tmp_path / "page.html")
        data = data_of(tmp_path / "page.html")
        assert data["summary"]["cluster_sizes"] == np.bincount(shown.labels_).tolist()
        assert len(data["figures"]["map"]["places"]) == 2 * ROWS
        assert bool(data["figures"]["markers"]) == (shown is model)


def test_a_match_has_the_texts_of_both_piles(sample, tmp_path):
    first = sample.views[0]
    report = corregen.match(first, first[::-1][:280] + 0.01)
    report.to_html(tmp_path / "page.html", partner_samples={"text": [f"t{i}" for i in range(280)]})
    others = data_of(tmp_path / "page.html")["figures"]["suspects"]["others"]
    assert others["notes"][0]["cells"] == [f"t{name}" for name in others["id"]]
    assert len(others["id"]) == 280


def test_a_bad_request_is_refused(model, tmp_path):
    with pytest.raises(ValueError, match="no column 'path'"):
        model.to_html(tmp_path / "page.html", pictures="path")
    with pytest.raises(OSError, match="cannot write"):
        model.to_html(tmp_path / "missing/page.html")
