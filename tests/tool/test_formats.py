"""Files that are valid, and easy to misread or to refuse for a wrong reason."""

import shutil
import zipfile

import h5py
import numpy as np
import pytest
import scipy.io
from harness import (
    BRIEF_AUTO,
    CLASSES,
    ENVIRONMENT,
    ROOT,
    clusters,
    make_counts,
    refusal,
    run,
    save_cell_ranger,
)

FILES = ROOT / "tests/input/files"


def inspect(*words):
    return run("inspect", *words).stdout


def edited(name, folder):
    return h5py.File(shutil.copy(FILES / name, folder), "r+")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("axis1_same.h5mu", "axis=1"),
        ("null_x.h5mu", "mod/adt: it has no X; name a matrix that it has with --layer"),
    ],
)
def test_a_refusal_names_its_cause(name, cause):
    assert cause in refusal("inspect", FILES / name)


@pytest.mark.skipif(h5py.version.hdf5_version_tuple >= (2,), reason="this HDF5 reads it")
def test_a_file_of_a_newer_hdf5_is_not_called_damaged():
    leaky = ENVIRONMENT | {"LSAN_OPTIONS": "detect_leaks=0"}  # HDF5 leaks where it gives up
    assert "a newer HDF5" in refusal("inspect", FILES / "libver_latest_gzip.h5ad", env=leaky)


def test_only_the_picked_modalities_are_read():
    assert "40 samples in 1 view" in inspect(FILES / "null_x.h5mu", "--views", 0)


def test_ids_lose_their_padding():
    assert 'samples: "c0", "c1"' in inspect(FILES / "spacepad.h5ad")


def test_numbered_members_are_found_by_their_names():
    words = ["--layer", "counts,raw", "--obsm", "X_pca,dfn", "--label-column", "label"]
    said = inspect(FILES / "compat_0_14.h5ad", *words)
    assert 'samples: "c0", "c1"' in said and "2 classes" in said
    assert "obsm/X_pca: 40 rows, 3 columns" in said
    assert 'features of view 3: "x", "y"' in said and "missing cells" in said


@pytest.mark.parametrize("element", ["/", "X", "obs", "obs/column_0", "var"])
def test_an_unknown_encoding_version_is_refused_by_name(tmp_path, element):
    with edited("compat_0_14.h5ad", tmp_path) as file:
        file[element].attrs["encoding-version"] = "0.10.0"
    assert "encoding-version 0.10.0" in refusal("inspect", tmp_path / "compat_0_14.h5ad")


def test_the_index_may_be_named_as_the_ids():
    assert "ids in obs_names" in inspect(FILES / "spacepad.h5ad", "--id-column", "_index")


def link_elsewhere(file):
    file["X"] = h5py.ExternalLink("counts.h5", "X")


def make_virtual(file):
    layout = h5py.VirtualLayout((40, 6), "f4")
    layout[:] = h5py.VirtualSource("counts.h5", "X", (40, 6))
    file.create_virtual_dataset("X", layout)


def make_old_sparse(file):
    file.create_group("X").attrs["h5sparse_format"] = "csr"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (link_elsewhere, "external link into counts.h5"),
        (make_virtual, "virtual dataset"),
        (make_old_sparse, "before 0.7"),
    ],
)
def test_an_x_that_cannot_be_read_is_explained(tmp_path, change, cause):
    with edited("spacepad.h5ad", tmp_path) as file:
        del file["X"]
        change(file)
    assert cause in refusal("inspect", tmp_path / "spacepad.h5ad")


def test_other_formats_are_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.pt", "w") as file:
        file.writestr("a/data.pkl", "")
    assert "PyTorch" in refusal("inspect", tmp_path / "a.pt")
    (tmp_path / "a.jsonl").write_text('{"id": "a", "vector": [1, 2]}\n')
    assert "JSON Lines" in refusal("inspect", tmp_path / "a.jsonl")
    (tmp_path / "part-0.parquet").write_bytes(b"PAR1\x15\x04")
    for path in (tmp_path, tmp_path / "part-0.parquet"):
        assert "this is Parquet" in refusal("inspect", path)


def test_a_long_table_is_named(tmp_path):
    (tmp_path / "long.csv").write_text("sample,gene,value\na,x,1\nb,x,2\na,y,3\nb,y,4\n")
    assert "make it wide" in refusal("inspect", tmp_path / "long.csv")


def test_deep_nesting_is_passed_over(tmp_path):
    deep = np.zeros(1)
    for _ in range(100):
        deep, inner = np.empty(1, object), deep
        deep[0] = inner
    scipy.io.savemat(tmp_path / "a.mat", {"deep": deep, "x": np.eye(5, 3)})
    done = run("inspect", tmp_path / "a.mat")
    assert "5 samples in 1 view" in done.stdout and "deep" in done.stderr
    with edited("spacepad.h5ad", tmp_path) as file:
        file.create_group("/".join(["uns"] * 2000))["loop"] = file["uns"]
    assert "40 samples" in inspect(tmp_path / "spacepad.h5ad")


def write_features(folder, lines):
    (folder / "features.tsv.gz").unlink()
    (folder / "features.tsv").write_text(
        "".join(f"f{j}\tF{j}\t{end}\n" for j, end in enumerate(lines))
    )


@pytest.mark.parametrize("tags", ["Multiplexing Capture", "CRISPR Guide Capture"])
def test_tags_are_a_view_only_on_request(tmp_path, tags):
    folder = save_cell_ranger(tmp_path / "run", *make_counts()[0])
    write_features(folder, ["Gene Expression"] * 60 + [tags] * 4 + ["Antibody Capture"] * 8)
    done = run("inspect", folder)
    assert "in 2 views" in done.stdout and tags not in done.stdout and "view 1 for" in done.stderr
    assert f"view 0: {folder}:{tags}" in inspect(folder, "--views", "1,2")


def test_a_third_column_of_numbers_holds_no_feature_types(tmp_path):
    folder = save_cell_ranger(tmp_path / "run", *make_counts()[0])
    write_features(folder, range(900, 972))
    assert "in 1 view" in inspect(folder)


def test_predict_finds_feature_types_by_name(tmp_path):
    folder = save_cell_ranger(tmp_path / "run", *make_counts()[0])
    run("fit", folder, "--views", "1,0", "-k", CLASSES, *BRIEF_AUTO, "--out", tmp_path / "fit")
    run("predict", tmp_path / "fit/model.corregen", folder, "--out", tmp_path / "new")
    assert np.array_equal(clusters(tmp_path / "new"), clusters(tmp_path / "fit"))
