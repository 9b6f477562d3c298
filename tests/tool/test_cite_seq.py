"""The commands and scripts of docs/cite-seq.md, on simulated blood cells."""

import re

import numpy as np
from harness import BRIEF_AUTO, ROOT, clusters, run, save_cell_ranger, table

TYPES = {
    "CD4 T": (["IL7R", "CD3D", "LTB"], "CD4"),
    "B": (["MS4A1", "CD79A", "CD79B"], "CD19"),
    "monocyte": (["LYZ", "S100A8", "S100A9"], "CD14"),
    "NK": (["GNLY", "NKG7", "GZMB"], "CD56"),
}
GENES = [gene for genes, _ in TYPES.values() for gene in genes] + [f"G{j}" for j in range(188)]
PROTEINS = [protein for _, protein in TYPES.values()] + ["CD45", "CD38", "CD44", "IgG1"]


def simulate(folder, seed):
    """Saves 600 cells of varying depth, and returns their types."""
    random = np.random.default_rng(seed)
    types = random.choice(len(TYPES), 600, p=[0.4, 0.2, 0.25, 0.15])
    depth = random.lognormal(0, 0.4, (len(types), 1))
    genes, proteins = np.full((len(TYPES), len(GENES)), 0.3), 20 + 300 * np.eye(len(TYPES), 8)
    genes[:, :12] += np.kron(np.eye(len(TYPES)), [12, 8, 5])
    counts = [random.poisson(depth * levels[types]) for levels in (genes, proteins)]
    save_cell_ranger(folder, *counts, GENES, PROTEINS)
    return np.array(list(TYPES))[types]


def test_the_page_leads_to_named_cells(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    first = simulate(tmp_path / "filtered_feature_bc_matrix", 1)
    second = simulate(tmp_path / "second_sample", 2)
    page = (ROOT / "docs/cite-seq.md").read_text(encoding="utf-8")
    for command in re.findall(r"^    corregen (.*)$", page, re.MULTILINE):
        run(*command.split(), *(BRIEF_AUTO if command.startswith("fit") else []))
    script = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), script)

    assert "MS4A1" in capsys.readouterr().out
    named = [cell["type"] for cell in table(tmp_path / "cell_types.csv")]
    assert np.mean(named == first) > 0.98
    for folder in ["second", "refit"]:
        assert np.mean(script["names"][clusters(tmp_path / folder)] == second) > 0.98
