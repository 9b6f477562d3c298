"""Small generated views, and ways to compare results."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import corregen
import numpy as np
import pandas as pd

TOP = Path(__file__).parents[2]
BUILD = Path(os.environ.get("BUILD", TOP / "build"))
ROWS = 300


class Sample(NamedTuple):
    views: list
    classes: np.ndarray
    origin: np.ndarray  # row i of view 1 belongs with row origin[i] of view 0


def generate(rows=ROWS, columns=(24, 20), moved=0.1, seed=0, class_count=3):
    """Classes of one size, and enough of each sample's own traits to find its very partner."""
    maps = np.random.default_rng(99)
    random = np.random.default_rng(seed)
    classes = np.arange(rows) % class_count
    traits = 8 * np.eye(12)[classes] + random.normal(size=(rows, 12))
    views = [traits @ maps.normal(size=(12, width)) for width in columns]
    views = [view + random.normal(0, 0.2, view.shape) for view in views]
    chosen = random.permutation(rows)[: int(moved * rows)]
    origin = np.arange(rows)
    origin[chosen] = np.roll(chosen, 1)
    views[1] = views[1][origin]
    return Sample(views, classes, origin)


def frames(views):
    ids = [f"cell{row}" for row in range(len(views[0]))]
    return [
        pd.DataFrame(view.copy(), ids, [f"{letter}{column}" for column in range(view.shape[1])])
        for letter, view in zip("abc", views, strict=False)
    ]


def quick(n_clusters=3, **params):
    return corregen.CorreGen(n_clusters, **({"epochs": 2, "n_jobs": 1} | params))


def verdict(views):
    """Depends on every number of the views."""
    return corregen.audit(views, n_jobs=1).match_probability


def run_python(*arguments, cwd=None, **environment):
    command = [sys.executable, "-B", *map(str, arguments)]
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, text=True, capture_output=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
