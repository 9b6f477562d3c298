"""The match command."""

import numpy as np
import pytest
from harness import messages, refusal, run, save_table, save_views, summary, table

COLUMNS = [f"x{j}" for j in range(60)]


@pytest.fixture(scope="module")
def piles(tmp_path_factory):
    """Samples 0 to 199 and 100 to 249, in one space. The second pile's ids mislead."""
    folder, random = tmp_path_factory.mktemp("piles"), np.random.default_rng(0)
    a, b = random.normal(size=(250, 60)) + 0.4 * random.normal(size=(2, 250, 60))
    return save_table(folder / "a.csv", a[:200], COLUMNS), save_table(
        folder / "b.csv", b[100:], COLUMNS
    )


def test_partners_are_named_by_the_second_piles_ids(piles, tmp_path):
    done = run("match", *piles, "--out", tmp_path / "out")
    pairs = table(tmp_path / "out/pairs.csv")
    assert [line["id"] for line in pairs] == [f"s{i}" for i in range(200)]
    assert [line["partner"] for line in pairs] == [""] * 100 + [f"s{i}" for i in range(100)]
    found = summary(tmp_path / "out")
    assert (found["link"][1], found["found_pairs"], found["pile_rows"]) == ("rows", 100, [200, 150])
    assert "100" in done.stdout
    places = np.load(tmp_path / "out/embedding.npy")
    assert len(places) == 350
    assert np.array_equal((places[100:200] @ places[200:].T).argmax(axis=1), np.arange(100))


@pytest.mark.parametrize(
    "content",
    [
        b"s100,s0\ns101,s1\n",
        b"a,b,weight\ns100,s0,1\ns101,s1,2\n",
        b"\xef\xbb\xbfa;b\r\ns100;s0\r\ns101;s1\r\n",
    ],
)
def test_known_pairs_are_read_with_or_without_a_header(piles, tmp_path, content):
    (tmp_path / "known.csv").write_bytes(content)
    run("match", *piles, "--known", tmp_path / "known.csv", "--out", tmp_path / "out")
    assert summary(tmp_path / "out")["known_pairs"] == 2
    findings = [line["finding"] for line in table(tmp_path / "out/pairs.csv")]
    assert findings[99:103] == ["absent", "right", "right", "moved"]


def test_a_known_id_that_a_pile_lacks_is_named(piles, tmp_path):
    (tmp_path / "known.csv").write_text("s100,s0\ns101,s199\n")
    known = ["--known", tmp_path / "known.csv"]
    assert 'has no sample "s199"' in refusal("match", *piles, *known, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_unrelated_piles_name_nobody(tmp_path):
    random = np.random.default_rng(0)
    files = save_views(tmp_path, [random.normal(size=(200, 20)), random.normal(size=(150, 30))])
    done = run("match", *files, "--out", tmp_path / "out")
    assert "no link" in "".join(messages(done))
    assert summary(tmp_path / "out")["link"][1] == "none"
    lines = table(tmp_path / "out/pairs.csv")
    assert {line["partner"] + line["best_partner"] for line in lines} == {""}
