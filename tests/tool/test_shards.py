"""A folder of shards as one view."""

import json
import struct

import numpy as np
import pytest
from harness import contents, make_cohort, refusal, run, save_views, swap

ENDS = [*range(15, 180, 15), 200]


def as_bfloat16(values):
    return (values.astype("<f4").view("<u4") >> 16).astype("<u2")


def save_safetensors(path, values, kind):
    content = values.tobytes()
    header = json.dumps(
        {"rows": {"dtype": kind, "shape": values.shape, "data_offsets": [0, len(content)]}}
    ).encode()
    path.write_bytes(struct.pack("<Q", len(header)) + header + content)


def save_shards(folder, view, kind):
    """Returns the values as they were stored."""
    folder.mkdir()
    for number, part in enumerate(np.split(view, ENDS[:-1])):
        if kind == "npy":
            np.save(folder / f"emb_{number}.npy", part.astype("f2"))
        else:
            stored = as_bfloat16(part) if kind == "BF16" else part.astype("<f2")
            save_safetensors(folder / f"emb_{number}.safetensors", stored, kind)
    return (
        (as_bfloat16(view).astype("<u4") << 16).view("<f4") if kind == "BF16" else view.astype("f2")
    )


@pytest.mark.parametrize("kind", ["npy", "F16", "BF16"])
def test_shards_are_audited_as_one_file_and_mended_as_shards(kind, tmp_path):
    first, second = make_cohort()
    folders = [tmp_path / "img_emb", tmp_path / "text_emb"]
    stored = [
        save_shards(folders[0], first, kind),
        save_shards(folders[1], swap(second, (3, 170)), kind),
    ]
    run("audit", *folders, "--out", tmp_path / "shards")
    run("audit", *save_views(tmp_path, stored), "--out", tmp_path / "whole")
    assert contents(tmp_path / "shards", ["pairs.csv"]) == contents(
        tmp_path / "whole", ["pairs.csv"]
    )

    run("repair", tmp_path / "shards", *folders, "--out", tmp_path / "mended")
    save_shards(tmp_path / "clean", second, kind)
    expected, mended = contents(tmp_path / "clean"), contents(tmp_path / "mended/text_emb")
    assert mended.keys() == expected.keys()
    assert all(mended[name][-600:] == expected[name][-600:] for name in expected)
    run(
        "audit",
        tmp_path / "mended/img_emb",
        tmp_path / "mended/text_emb",
        "--out",
        tmp_path / "again",
    )


def test_loose_shards_of_two_folders_are_refused_with_advice(tmp_path):
    for name, view in zip(["img_emb", "text_emb"], make_cohort(), strict=True):
        save_shards(tmp_path / name, view, "npy")
    line = refusal(
        "audit", *sorted(tmp_path.glob("*/emb_[01].npy")), "--out", tmp_path / "out", status=2
    )
    assert "shards" in line
    assert "img_emb" in line


@pytest.mark.parametrize("damage", ["cut", "narrow"])
def test_a_bad_shard_is_named(damage, tmp_path):
    first, second = make_cohort()
    save_shards(tmp_path / "a", first, "npy")
    shard = tmp_path / "a/emb_4.npy"
    if damage == "cut":
        shard.write_bytes(shard.read_bytes()[:-9])
    else:
        np.save(shard, first[:15, :7])
    assert "emb_4.npy" in refusal(
        "audit", tmp_path / "a", *save_views(tmp_path, [second]), "--out", tmp_path / "out"
    )


def test_parquet_gets_the_python_line(tmp_path):
    (tmp_path / "pairs.parquet").write_bytes(b"PAR1\x15" + bytes(40) + b"PAR1")
    assert "corregen.read(" in refusal(
        "audit", tmp_path / "pairs.parquet", "--out", tmp_path / "out"
    )
