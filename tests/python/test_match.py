"""Two piles that were never paired."""

import subprocess

import corregen
import numpy as np
import pandas as pd
import pytest
from samples import BUILD


@pytest.fixture(scope="module")
def piles():
    """Samples 0 to 199 and 249 down to 100, in one space."""
    random = np.random.default_rng(0)
    a, b = random.normal(size=(250, 60)) + 0.4 * random.normal(size=(2, 250, 60))
    a, b = (pd.DataFrame(v, dtype="f4").add_prefix("x") for v in (a, b))
    return a.rename(index="a{}".format)[:200], b.rename(index="b{}".format)[:99:-1]


def test_partners_are_rows_and_ids_of_the_second_pile(piles):
    report = corregen.match(*piles)
    assert isinstance(report, corregen.Report)
    assert report.partner[:, 1].tolist() == [-1] * 100 + list(range(149, 49, -1))
    assert report.to_frame().loc["a120", "partner"] == "b120"
    assert len(report.embedding) == 350
    assert repr(report) == "Match of 200 rows: 100 partners; link rows"


def test_repair_pairs_whatever_has_the_piles_rows(piles):
    report = corregen.match(*piles)
    texts = pd.Series(piles[1].index, piles[1].index).sort_index()
    first, second = report.repair([piles[0], texts], drop=True)
    assert first.equals(piles[0][100:])
    assert second.to_dict() == {f"a{i}": f"b{i}" for i in range(100, 200)}
    assert report.repair([piles[0], piles[1].to_numpy()])[1].shape == (200, 60)


def test_known_pairs_are_ids_or_row_numbers(piles):
    by_id = corregen.match(*piles, known=pd.DataFrame({"a": ["a150"], "b": ["b150"]}))
    by_row = corregen.match(*(pile.to_numpy() for pile in piles), known=[(150, 99)])
    assert by_id.finding[150, 1] == by_row.finding[150, 1] == "right"
    with pytest.raises(ValueError, match="view 1 has 0 rows with the known id 'b3'"):
        corregen.match(*piles, known={"a3": "b3"})


def test_unrelated_piles_warn_and_name_nobody():
    random = np.random.default_rng(0)
    with pytest.warns(corregen.CorreGenWarning, match="no link"):
        report = corregen.match(random.normal(size=(200, 20)), random.normal(size=(150, 30)))
    assert report.link[1] == "none"
    assert report.to_frame()["partner"].isna().all()


def test_the_tool_finds_the_same(piles, tmp_path):
    for name, pile in zip("ab", piles, strict=True):
        np.save(tmp_path / name, pile.to_numpy())
    command = [BUILD / "corregen", "match", "a.npy", "b.npy", "--quiet", "--out", "out"]
    subprocess.run(command, cwd=tmp_path, check=True)
    report = corregen.match(*(pile.to_numpy() for pile in piles))
    assert np.array_equal(np.load(tmp_path / "out/embedding.npy"), report.embedding)
