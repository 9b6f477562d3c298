"""The tool and Python take in the same awkward inputs by the same rules."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from samples import BUILD, frames, run_python

# In a process of its own, since the same bits need the tool's library.
AUDIT = """
import json, sys, warnings, corregen, pandas
views = [pandas.read_csv(f"{v}.csv", float_precision="round_trip") for v in "01"]
views = [v.set_index("Unnamed: 0").rename_axis(None) if "Unnamed: 0" in v else v for v in views]
with warnings.catch_warnings(record=True) as heard:
    warnings.simplefilter("always")
    try:
        pairs = corregen.audit(views, n_jobs=1).to_frame()
    except ValueError as error:
        sys.exit(print(json.dumps({"error": str(error)})))
said = [str(w.message) for w in heard if w.category is corregen.CorreGenWarning]
pairs.to_csv("python.csv", index_label="id")
print(json.dumps({"warnings": said}))
"""


def with_cells(frame, value, share=0.03):
    return frame.mask(np.random.default_rng(0).random(frame.shape) < share, value)


def numbered(frame, heading):
    numbers = 1000 + 7 * np.arange(len(frame))
    return frame.reset_index(drop=True).assign(**{heading: numbers})[[heading, *frame]]


def counts(frame):
    return frame.abs().round().mul(np.arange(len(frame)) > 2, axis=0)


READ = {
    "another order": lambda a, b: [a, b[::-1]],
    "ids that each lacks": lambda a, b: [a[5:], b[:-7]],
    "a column of ids": lambda a, b: [numbered(a, "id"), numbered(b, "id")[::-1]],
    "missing cells": lambda a, b: [with_cells(a, np.nan), b],
    "a code for missing": lambda a, b: [a, with_cells(b, -9999)],
    "rows of zeros": lambda a, b: [counts(a), b],
    "placeholders": lambda a, b: [a, b.mul(np.arange(len(b)) % 10 > 0, axis=0) + 1],
    "no link": lambda a, b: [a, b.sample(frac=1, random_state=0).set_axis(b.index)],
    "too few pairs": lambda a, b: [a[:6], b[:6]],
}
REFUSED = {
    "other ids": lambda a, b: [a, b.rename(index="{}x".format)],
    "counted from 0 and 1": lambda a, b: [
        a.set_axis(map(str, range(len(a)))),
        b.set_axis(map(str, range(1, len(b) + 1))),
    ],
    "ids as a feature": lambda a, b: [
        numbered(a, "patient"),
        numbered(b, "patient")[::-1].reset_index(drop=True),
    ],
}


def run_both(views, folder):
    for number, view in enumerate(views):
        view.to_csv(folder / f"{number}.csv", index="id" not in view)
    words = [BUILD / "corregen", "audit", "0.csv", "1.csv", "--threads=1", "--out=tool", "-q"]
    tool = subprocess.run(words, cwd=folder, text=True, capture_output=True)
    library = str(BUILD / "libcorregen.so.1")
    return tool, json.loads(run_python("-c", AUDIT, cwd=folder, CORREGEN_LIBRARY=library))


def as_in_python(text):
    return text.replace("0.csv", "view 0").replace("1.csv", "view 1")


@pytest.mark.parametrize("kind", READ)
def test_the_results_and_warnings_are_the_same(sample, tmp_path, kind):
    tool, python = run_both(READ[kind](*frames(sample.views)), tmp_path)
    assert tool.returncode == 0, tool.stderr
    said = json.loads((tmp_path / "tool/summary.json").read_text())["warnings"]
    assert [as_in_python(line) for line in said if "OpenBLAS" not in line] == python["warnings"]
    assert bool(python["warnings"]) == (kind not in ("another order", "a column of ids"))
    ours, tools = (pd.read_csv(tmp_path / name) for name in ("python.csv", "tool/pairs.csv"))
    pd.testing.assert_frame_equal(ours, tools, check_dtype=False, atol=1e-4)


@pytest.mark.parametrize("kind", REFUSED)
def test_the_refusals_are_the_same(sample, tmp_path, kind):
    tool, python = run_both(REFUSED[kind](*frames(sample.views)), tmp_path)
    assert tool.returncode == 1
    assert as_in_python(tool.stderr).startswith("corregen: " + python["error"].split(";")[0])
