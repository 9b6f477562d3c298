"""The manual's code runs as it stands."""

import re

import anndata
import matplotlib
import mudata
import numpy as np
import torch
from samples import TOP, frames


def test_the_manual(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    images, captions = (view.astype(np.float32) for view in sample.views)
    rna, protein = map(anndata.AnnData, frames([images, captions]))
    names = {
        "images": images,
        "captions": captions,
        "mdata": mudata.MuData({"rna": rna, "protein": protein}),
        "image_tower": torch.nn.Linear(images.shape[1], 4),
        "caption_tower": torch.nn.Linear(captions.shape[1], 4),
        "image_batch": torch.tensor(images),
        "caption_batch": torch.tensor(captions),
    }
    for code in re.findall(r"```python\n(.*?)```", (TOP / "docs/python.md").read_text(), re.DOTALL):
        exec(code, names)
    assert names["mdata"].obs["corregen"].nunique() == 3
    assert names["caption_tower"].weight.grad.abs().sum() > 0
