"""Makes up blood cells of four donors, as Cell Ranger writes them; see docs/cite-seq.md.

`study` has three donors, and `newcomer` the fourth, who alone has dendritic cells. Beside each
folder a table gives each cell's donor, and its true type to check the results by.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import io, sparse  # type: ignore

CELLS_OF_A_DONOR = 400
TYPES = {
    "CD4 T": (["IL7R", "CD3D", "LTB"], "CD4"),
    "B": (["MS4A1", "CD79A", "CD79B"], "CD19"),
    "monocyte": (["LYZ", "S100A8", "S100A9"], "CD14"),
    "NK": (["GNLY", "NKG7", "GZMB"], "CD56"),
    "dendritic": (["FCER1A", "CLEC10A", "CD1C"], "CD11c"),
}
GENES = [gene for genes, _ in TYPES.values() for gene in genes] + [f"G{j}" for j in range(185)]
PROTEINS = [protein for _, protein in TYPES.values()] + ["CD45", "CD38", "CD44", "IgG1"]
FOLDERS = {
    "study": (["A", "B", "C"], [0.4, 0.2, 0.25, 0.15, 0]),
    "newcomer": (["D"], [0.35, 0.2, 0.2, 0.15, 0.1]),
}

random = np.random.default_rng(0)


def measure(types: NDArray[np.int64]) -> NDArray[np.int64]:
    """One donor's counts. Each cell has a depth, and each feature a factor for this donor."""
    genes = np.full((len(TYPES), len(GENES)), 0.5)
    genes[:, : 3 * len(TYPES)] += np.kron(np.eye(len(TYPES)), [12, 8, 5])
    levels = np.c_[genes, 20 + 300 * np.eye(len(TYPES), len(PROTEINS))]
    depths = random.lognormal(0, 0.4, (len(types), 1))
    factors = random.lognormal(0, 0.6, levels.shape[1])
    return np.asarray(random.poisson(depths * levels[types] * factors))


def save(folder: Path, donors: list[str], shares: list[float]) -> None:
    types = random.choice(len(TYPES), (len(donors), CELLS_OF_A_DONOR), p=shares)
    cells = [
        (f"{donor}{cell}-1", donor, list(TYPES)[kind])
        for donor, kinds in zip(donors, types, strict=True)
        for cell, kind in enumerate(kinds)
    ]
    features = [f"{name}\t{name}\tGene Expression\n" for name in GENES]
    features += [f"{name}\t{name}\tAntibody Capture\n" for name in PROTEINS]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "features.tsv").write_text("".join(features))
    (folder / "barcodes.tsv").write_text("".join(f"{cell[0]}\n" for cell in cells))
    io.mmwrite(folder / "matrix.mtx", sparse.coo_matrix(np.vstack(list(map(measure, types))).T))
    with folder.with_suffix(".csv").open("w", newline="") as file:
        csv.writer(file).writerows([("barcode", "donor", "truth"), *cells])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: {sys.argv[0]} FOLDER")
    for name, (donors, shares) in FOLDERS.items():
        save(Path(sys.argv[1], name), donors, shares)
