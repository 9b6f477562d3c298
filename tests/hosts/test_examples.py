"""Every example runs and shows what it claims to, and the docs quote the examples as they are."""

import re

import pytest

from commands import BUILD, ROOT, numbers, run


def example(name):
    return run(BUILD / "examples" / name)


def test_one_call_tells_the_wrong_pairs_from_the_right():
    output = example("one_call")
    cluster, match = numbers("cluster #", output), numbers("probability #", output)
    assert sorted(cluster[:3]) == [0, 1, 2] and cluster[:3] == cluster[3:]
    assert max(match[:3]) < 0.5 < min(match[3:])


def test_demo_beats_kmeans_and_finds_the_wrong_pairs():
    output = example("demo")
    kmeans, corregen = numbers("ACC #", output)
    assert corregen > 95 and corregen > kmeans + 5
    assert numbers("#% estimated", output) == pytest.approx(numbers("#% true", output), abs=5)
    assert numbers("AUC #", output)[0] > 0.9


@pytest.mark.parametrize("name", ["own_loop", "streaming", "own_encoder", "cpp_host"])
def test_training_finds_the_classes(name):
    assert numbers("ACC #", example(name))[0] > 90


def test_transport_leaves_the_far_point_unmatched():
    output = example("transport")
    assert output.startswith("converged")
    assert numbers("unmatched #%", output) == pytest.approx([0, 0, 0, 100], abs=1)


def test_gmm_gives_the_stray_row_the_least_weight():
    output = example("gmm")
    stray, *others = numbers("weight #", output)
    assert stray < min(others) / 2
    assert numbers("ACC #", output)[0] > 90


def test_tables_are_joined_reviewed_and_found_by_name():
    *warnings, last = example("tables").splitlines()
    assert [line.split(":")[0] for line in warnings] == [
        "lacking_ids",
        "missing_cells",
        "unaudited",
    ]
    assert last == "view 0 is now table 1"


def test_the_readme_quotes_the_example():
    readme = (ROOT / "README.md").read_text()
    blocks = re.findall(r"^```\w*\n(.*?)^```", readme, re.DOTALL | re.MULTILINE)
    assert (ROOT / "examples/one_call.c").read_text() in blocks
