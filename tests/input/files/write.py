"""Writes the files that the readers' tests load, with the programs that users write them with.

    pip install anndata mudata; python tests/input/files/write.py

They were last written with anndata 0.12, mudata 0.3, SciPy 1.17 and NumPy 2.4. Cell Ranger's .h5 is
laid out by h5py as 10x Genomics documents it. The .mat files here are not from this script: they
hold generated numbers in forms that MATLAB, Octave and h5py leave behind. Nor are those that
tests/tool/test_formats.py names, and dup_bool.npz, which need other versions of these programs.
"""

import os
from pathlib import Path

import anndata
import h5py
import mudata
import numpy as np
import pandas as pd
from scipy import sparse

CELLS = ["AAAC-1", "AAAG-1", "AAAT-1"]
GENES = ["CD3E", "MS4A1", "LYZ", "NKG7"]
RNA = np.array([[1, 0, 2, 0], [0, 0, 3, 4], [5, 6, 0, 0]])
PROTEIN = np.array([[10, 20], [30, 0], [50, 60]])
KINDS = ["T", "B", "T"]


def annotated(x, cells=CELLS, features=GENES, **more):
    obs = pd.DataFrame(more.pop("obs", None), index=cells)
    return anndata.AnnData(x, obs=obs, var=pd.DataFrame(index=features), **more)


def protein():
    """Lacks the second cell, and has the others in another order."""
    cells = [CELLS[2], CELLS[0]]
    return annotated(PROTEIN[[2, 0]].astype("f8"), cells, ["CD4", "CD8"], obs={"gate": ["x", "y"]})


def unsorted_with_repeats():
    values = np.array([2, 1, 4, 1, 2, 6, 5], dtype="f4")
    return sparse.csr_matrix((values, [2, 0, 3, 2, 2, 1, 0], [0, 2, 5, 7]), shape=RNA.shape)


def write_anndata():
    annotated(RNA.astype("f4")).write_h5ad("dense.h5ad")
    annotated(sparse.csc_matrix(RNA)).write_h5ad("csc.h5ad", compression="gzip")
    protein().write_h5ad("protein.h5ad")
    many = [f"cell{i}" for i in range(300)]
    annotated(np.tile(RNA, (100, 1)), many).write_h5ad("lzf.h5ad", compression="lzf")
    annotated(None, obsm={"X_pca": PROTEIN / 4}).write_h5ad("no_x.h5ad")

    obs = {
        "kind": pd.Categorical(["T", None, "Bé"]),
        "donor": np.array([2**53, 2**53 + 1, 2**53]),
        "gate": pd.array([1, 2, None], dtype="Int64"),
        "note": pd.array(["p", None, "q"], dtype="string"),
        "live": [True, False, True],
        "well": ["w1", "w2", "w3"],
    }
    rich = annotated(unsorted_with_repeats(), obs=obs, layers={"twice": 2 * RNA.astype("u2")})
    rich.raw = annotated(sparse.csr_matrix(PROTEIN), features=["r1", "r2"])
    rich.obsm["X_pca"] = (PROTEIN / 4).astype("f2")
    rich.obsm["adt"] = pd.DataFrame(PROTEIN, CELLS, ["CD8", "CD4"])
    rich.obs.index.name = "barcode"
    with anndata.settings.override(allow_write_nullable_strings=True):
        rich.write_h5ad("csr.h5ad", convert_strings_to_categoricals=False)


def write_mudata():
    rna = annotated(sparse.csr_matrix(RNA), layers={"twice": 2 * RNA})
    with mudata.set_options(pull_on_update=False):
        both = mudata.MuData({"rna": rna, "adt": protein()})
        both.obs["kind"] = KINDS
        both.write_h5mu("cite.h5mu")


def write_counts(group, counts, **names):
    columns = sparse.csc_matrix(counts.T)
    for name, values in {
        "data": columns.data.astype("i4"),
        "indices": columns.indices.astype("i8"),
        "indptr": columns.indptr.astype("i8"),
        "shape": np.array(columns.shape, dtype="i4"),
        "barcodes": np.array(CELLS, dtype="S"),
    }.items():
        group.create_dataset(name, data=values, compression="gzip", shuffle=True)
    for name, texts in names.items():
        group[name] = np.array(texts, dtype="S")


def write_cell_ranger():
    order = [0, 4, 1, 2, 5, 3]
    features = {
        "features/id": [f"ENSG{i}" for i in order],
        "features/name": np.array([*GENES, "CD4", "CD8"])[order],
        "features/feature_type": [
            "Antibody Capture" if i > 3 else "Gene Expression" for i in order
        ],
    }
    with h5py.File("counts_3.h5", "w") as file:
        write_counts(file.create_group("matrix"), np.c_[RNA, PROTEIN][:, order], **features)
    with h5py.File("counts_2.h5", "w") as file:
        write_counts(file.create_group("GRCh38"), RNA, genes=list("abcd"), gene_names=GENES)


def write_npz():
    np.savez("plain.npz", rna=RNA, adt=np.asfortranarray(PROTEIN, dtype="f4"))
    np.savez_compressed(
        "annotated.npz",
        ids=CELLS,
        rna=RNA,
        fold=[0, 0, 1],
        adt=PROTEIN,
        labels=KINDS,
        seed=7,
        weights=[0.5, 1, 2],
    )
    np.savez(
        "untidy.npz",
        rna=RNA,
        names=np.array(CELLS, dtype=object),
        images=np.zeros((3, 2, 2)),
        y=np.eye(2)[[0, 1, 0]],
        fold=[0, 0, 1],
        batch=[1, 2, 2],
    )
    np.savez("uneven.npz", rna=RNA, loadings=np.ones((4, 2)))
    matrix = sparse.coo_array(RNA)
    sparse.save_npz("csr.npz", unsorted_with_repeats(), compressed=False)
    sparse.save_npz("bsr.npz", matrix.tobsr(blocksize=(3, 2)))
    for form in ("csc", "coo", "dia"):
        sparse.save_npz(f"{form}.npz", matrix.asformat(form))
    for form in ("csr", "coo", "bsr"):
        with np.load(f"{form}.npz") as saved:
            np.savez_compressed(f"narrow_{form}.npz", **{**saved, "shape": np.array([3, 2])})


if __name__ == "__main__":
    os.chdir(Path(__file__).parent)
    write_anndata()
    write_mudata()
    write_cell_ranger()
    write_npz()
