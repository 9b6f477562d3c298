"""The tutorial's steps, on a few of its images."""

import re
import subprocess
import sys

import numpy as np
from harness import ENVIRONMENT, ROOT, run, small, summary


def script(*words):
    command = [sys.executable, ROOT / "docs/tutorial/fashion.py", *words]
    return subprocess.check_output(command, env=ENVIRONMENT, text=True)


def test_the_tutorial_scores_the_fit_as_the_tool_does(tmp_path):
    script("prepare", tmp_path, "--images", "400")
    assert np.sum(np.load(tmp_path / "origin.npy") != np.arange(400)) == 120
    words = ["fit", "left.npy", "right.npy", "-k", 10, "--labels", "labels.csv"]
    run(*words, *small(), "--out", "results", cwd=tmp_path)

    printed = script("compare", tmp_path)
    scores = summary(tmp_path / "results")["scores"]
    ours = re.search(r"^corregen +(\S+)% +(\S+)% +(\S+)%", printed, re.MULTILINE)
    expected = [100 * scores[key] for key in ["acc", "nmi", "ari"]]
    assert np.allclose(list(map(float, ours.groups())), expected, atol=0.051)
    assert "k-means on the joined views" in printed
