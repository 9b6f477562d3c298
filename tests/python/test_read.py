import corregen
import numpy as np
import pyarrow as arrow
import pytest
from pyarrow import feather, parquet


def as_table(views):
    image, text = (view.astype("f4") for view in views)
    return arrow.table(
        {
            "caption": ["a cat"] * len(image),
            "id": [f"s{i}" for i in range(len(image))],
            "image": arrow.FixedSizeListArray.from_arrays(image.ravel(), image.shape[1]),
            "text": [None if i == 5 else row for i, row in enumerate(text)],
            "width": image[:, 0],
        }
    )


def write_stream(table, path):
    with arrow.ipc.new_stream(str(path), table.schema) as writer:
        writer.write_table(table)


@pytest.mark.parametrize(
    ("write", "suffix"),
    [(parquet.write_table, "parquet"), (feather.write_feather, "feather"), (write_stream, "arrow")],
)
def test_a_folder_is_read_in_natural_order_with_lists_as_vectors(sample, write, suffix, tmp_path):
    table = as_table(sample.views)
    for part in range(12):
        write(table.slice(25 * part, 25), tmp_path / f"part_{part}.{suffix}")
    views = corregen.read(tmp_path, views=["text", "image"])
    expected = sample.views[1].astype("f4")
    expected[5] = np.nan
    assert list(views) == ["text", "image"]
    np.testing.assert_array_equal(views["text"].values, expected)
    np.testing.assert_array_equal(views["image"].values, sample.views[0].astype("f4"))
    assert corregen.audit(corregen.read(tmp_path)).index.tolist() == table["id"].to_pylist()


@pytest.mark.parametrize(
    ("views", "cause"),
    [
        (["picture"], "no column 'picture'"),
        (["ragged"], "one length"),
        (["caption"], "not real numbers"),
    ],
)
def test_a_bad_column_is_named(views, cause, tmp_path):
    parquet.write_table(
        arrow.table({"ragged": [[1.0], [1.0, 2.0]], "caption": ["a", "b"]}), tmp_path / "t.parquet"
    )
    with pytest.raises((ValueError, TypeError), match=cause):
        corregen.read(tmp_path / "t.parquet", views)


def test_a_folder_of_arrays_is_one_view(sample, tmp_path):
    for part, rows in enumerate(np.split(sample.views[0], 12)):
        np.save(tmp_path / f"emb_{part}.npy", rows)
    assert np.array_equal(corregen.read(tmp_path)[tmp_path.name], sample.views[0])
