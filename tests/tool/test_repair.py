"""corregen repair: from an audit's folder to mended files."""

import gzip

import numpy as np
import pytest
import scipy.sparse
from harness import (
    contents,
    make_cohort,
    refusal,
    run,
    save_tables,
    save_views,
    summary,
    swap,
    table,
)

SWAPS = [(3, 40), (77, 150)]


def mend(folder, files, *words, audit=(), call=run):
    run("audit", *files, *audit, "--out", folder / "audit")
    return call("repair", folder / "audit", *files, *words, "--out", folder / "mended")


def with_a_stranger(view):
    view[9] = np.random.default_rng(5).normal(0, 4, view.shape[1])
    return view


@pytest.mark.parametrize("fault", [0, 1, 2])
def test_the_view_at_fault_is_mended_and_all_are_written(fault, tmp_path):
    clean = make_cohort(views=3)
    views = [swap(view, *SWAPS) if v == fault else view for v, view in enumerate(clean)]
    files = save_views(tmp_path, views)
    done = mend(tmp_path, files)
    for file, view in zip(files, clean, strict=True):
        assert np.array_equal(np.load(tmp_path / "mended" / file.name), view)
    assert f"view{fault}.npy: 4 rows moved" in done.stdout


@pytest.mark.parametrize(
    "encode",
    [str.encode, lambda text: text.encode("utf-16"), lambda text: gzip.compress(text.encode())],
)
def test_a_tables_text_stays_as_it_was(encode, tmp_path):
    ids = [f"=s{i}" if i % 2 else f"ż {i}" for i in range(200)]
    views = make_cohort()
    cells = [
        f'"a; ""cat""\r\n{i}";' + ";".join(f"{x:.3f}0".replace(".", ",") for x in row)
        for i, row in enumerate(views[1])
    ]

    def text(rests):
        header = "id;caption;" + ";".join(f"x{j}" for j in range(20))
        return "\r\n".join([header, *map(";".join, zip(ids, rests, strict=True)), ""])

    def unpacked(content):
        return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content

    files = save_tables(tmp_path, views, ids)
    files[1].write_bytes(encode(text(swap(cells, *SWAPS))))
    mend(tmp_path, files)
    assert unpacked((tmp_path / "mended/view1.csv").read_bytes()) == unpacked(encode(text(cells)))
    assert (tmp_path / "mended/view0.csv").read_bytes() == files[0].read_bytes()


def test_a_row_without_a_partner_is_left_out_nan_or_dropped(tmp_path):
    first, second = make_cohort()
    second = with_a_stranger(second)
    mend(tmp_path, save_tables(tmp_path, [first, second]))
    assert {f"s{i}" for i in range(200)} - {
        row["id"] for row in table(tmp_path / "mended/view1.csv")
    } == {"s9"}

    floats = tmp_path / "floats"
    floats.mkdir()
    mend(floats, save_views(floats, [first, second.astype("f2")]))
    mended = np.load(floats / "mended/view1.npy")
    assert mended.dtype == np.float16
    assert np.flatnonzero(np.isnan(mended).all(1)).tolist() == [9]

    first[20] = np.nan
    files = save_views(floats, [first, (second * 100).astype("i2")])
    assert "give --drop" in mend(floats, files, call=refusal)
    assert "2 of 200 samples were dropped" in mend(floats, files, "--drop").stdout
    assert np.array_equal(
        np.load(floats / "mended/view1.npy"), np.delete(np.load(files[1]), [9, 20], 0)
    )


def test_the_table_about_the_samples_follows_a_view(tmp_path):
    first, second = make_cohort()
    captions = [f"caption {i}" for i in range(200)]
    (tmp_path / "about.csv").write_text(
        "id,caption\n" + "".join(f"s{i},{text}\n" for i, text in enumerate(swap(captions, *SWAPS)))
    )
    files = save_tables(tmp_path, [first, swap(second, *SWAPS)])
    mend(tmp_path, files, "--samples", tmp_path / "about.csv", "--samples-follow", 1)
    assert [row["caption"] for row in table(tmp_path / "mended/about.csv")] == captions


def test_only_the_named_columns_follow(tmp_path):
    first, second = make_cohort()
    captions = [f"a caption, number {i}" for i in range(200)]
    lines = (f'{i}.png,s{i},"{text}"\n' for i, text in enumerate(swap(captions, *SWAPS)))
    (tmp_path / "about.csv").write_text("picture,id,caption\n" + "".join(lines))
    files = save_tables(tmp_path, [first, swap(second, *SWAPS)])
    mend(tmp_path, files, "--samples", tmp_path / "about.csv", "--samples-follow", "1:caption")
    assert [list(row.values()) for row in table(tmp_path / "mended/about.csv")] == [
        [f"{i}.png", f"s{i}", text] for i, text in enumerate(captions)
    ]


def test_inputs_of_one_name_go_into_numbered_folders(tmp_path):
    views, files = make_cohort(), [tmp_path / name / "rows.npy" for name in "ab"]
    for file, view in zip(files, [views[0], swap(views[1], *SWAPS)], strict=True):
        file.parent.mkdir()
        np.save(file, view)
    mend(tmp_path, files)
    assert np.array_equal(np.load(tmp_path / "mended/1/rows.npy"), views[1])


def test_another_format_gets_its_order_and_the_python_line(tmp_path):
    first, second = make_cohort()
    scipy.sparse.save_npz(tmp_path / "b.npz", scipy.sparse.csr_matrix(swap(second, *SWAPS)))
    done = mend(tmp_path, [*save_views(tmp_path, [first]), tmp_path / "b.npz"])
    order = [int(row["row"]) for row in table(tmp_path / "mended/b.npz.order1.csv")]
    assert order == swap(list(range(200)), *SWAPS)
    assert "pandas.read_csv" in done.stderr


def test_other_files_other_decisions_and_its_own_inputs_are_refused(tmp_path):
    first, second = make_cohort()
    files = save_views(tmp_path, [first, swap(second, *SWAPS)])
    mend(tmp_path, files)
    repair, out = ["repair", tmp_path / "audit"], ["--out", tmp_path / "other"]
    assert "view1.npy" in refusal(*repair, files[0], tmp_path / "mended/view1.npy", *out)
    assert "view" in refusal(*repair, *files[::-1], *out)
    for lines, cause in [
        ("3,1,41", "did not propose"),
        ("3,1,40", "only together"),
        ("x,1,3", "no sample"),
    ]:
        (tmp_path / "repairs.csv").write_text(f"id,view,partner\n{lines}\n")
        assert cause in refusal(*repair, *files, "--decisions", tmp_path / "repairs.csv", *out)
    assert not (tmp_path / "other").exists()
    before = contents(tmp_path, ["view0.npy", "view1.npy"])
    refusal(*repair, *files, "--out", tmp_path)
    assert contents(tmp_path, before) == before


def test_two_piles_are_written_in_one_order(tmp_path):
    first = make_cohort()[0]
    order = np.random.default_rng(3).permutation(200)
    files = save_views(tmp_path, [first, first[order] + 0.01])
    run("match", *files, "--out", tmp_path / "match")
    run("repair", tmp_path / "match", *files, "--out", tmp_path / "mended")
    assert np.load(tmp_path / "mended/view1.npy") == pytest.approx(first, abs=0.02)
    assert summary(tmp_path / "mended", "repair.json")["dropped"] == 0
