"""MuData and AnnData, from the views to the annotated file."""

import anndata
import corregen
import mudata
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import ROWS, frames, quick


@pytest.fixture
def modalities(sample):
    rna, protein = (anndata.AnnData(frame.astype(np.float32)) for frame in frames(sample.views))
    return {"rna": rna, "protein": protein[:4:-1].copy()}


@pytest.mark.filterwarnings("ignore:view protein lacks 5")
def test_a_mudata_is_fitted_annotated_and_stored(modalities, tmp_path):
    data = mudata.MuData(modalities)
    model = quick().fit(data)
    assert corregen.annotate(data, model) is None
    data.write(tmp_path / "data.h5mu")
    stored = mudata.read(tmp_path / "data.h5mu")

    assert_array_equal(stored.obs["corregen"].astype(int), model.labels_)
    assert_array_equal(stored.obsm["X_corregen"], model.embedding_)
    pairs = stored.obs.filter(like="corregen_protein_")
    assert_array_equal(pairs.iloc[:, 0], model.match_probability_[:, 1])
    assert list(pairs.loc["cell0"])[1] == "absent"
    assert list(pairs.loc["cell5"])[1:3] == ["right", "cell5"]
    assert list(stored.uns["corregen"]["views"]) == ["rna", "protein"]
    assert set(stored.uns["corregen"]["markers"]["feature"]) <= set(data.var_names)
    assert list(model.report_.repair(data).mod) == ["rna", "protein"]


def test_each_anndata_gets_its_own_rows(modalities, model, tmp_path):
    rna, protein = corregen.annotate(list(modalities.values()), model, key_added="joint", copy=True)
    assert "joint" not in modalities["rna"].obs
    assert_array_equal(protein.obs["joint"].astype(int), model.labels_[:4:-1])
    assert_array_equal(protein.obsm["X_joint"], model.embedding_[:4:-1])
    distances = protein.obsp[protein.uns["joint"]["distances_key"]].toarray()
    assert_array_equal(distances, model.distances_.toarray()[:4:-1, :4:-1])
    ends = protein.obsp["joint_connectivities"].nonzero()
    assert (
        protein.obs["joint"].values[ends[0]] == protein.obs["joint"].values[ends[1]]
    ).mean() > 0.95
    rna.write(tmp_path / "rna.h5ad")
    assert anndata.read_h5ad(tmp_path / "rna.h5ad").uns["joint"]["params"]["epochs"] == "2"


def test_an_audit_of_some_cells_leaves_the_others_empty(sample, modalities):
    data = modalities["rna"]
    corregen.annotate(data, corregen.audit([frame[10:] for frame in frames(sample.views)]))
    assert_array_equal(data.obs["corregen_1_finding"].isna(), np.arange(ROWS) < 10)
    assert "corregen" not in data.obs


def test_other_cells_are_refused(modalities, model):
    data = modalities["rna"]
    data.obs_names = data.obs_names + "-1"
    with pytest.raises(ValueError, match="shares no id"):
        corregen.annotate(data, model)
    assert data.obs.columns.empty
