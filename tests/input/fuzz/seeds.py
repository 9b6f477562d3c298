"""Writes the fuzzers' first inputs: seeds.py FOLDER. Each lacks its format's signature."""

import io
import sys
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

X = np.arange(12.0).reshape(4, 3) / 2
Y = np.array([1, 2, 1, 2])
WORDS = np.array(["cat", "dog", "cat", "dog"])
TABLES = [
    "id,a,b\ns1,1.5,2\ns2,NA,\ns3,-1e3,4\n\fid,b\ns3,x\ns1,y\ns4,x\n",
    'Title;;\r\n;;\r\n"";"a";"b"\r\n"1";1,5;1.234,5\r\n"2";2;3\r\nTotal;3;4\r\n',
    "0,1,2\n0.5,1,1\n,,\n1.5,TRUE,2\n\f1\t2\n3\t4\n5\t6\n",
    '"a" "b"\n"r1" 1 2\n"r2" 3 4\n\flabel\n1\n2\n',
    ",a\n0,1.5\n1,2.5\n\f,a\n1,1.5\n2,2.5\n",
    'id,e,f\np,"[1.5, nan]",{1 2}\nq,"array([1., 2.], dtype=f)",\n\fid,e\nP,c(1 2)\nX1,[3 4]\n',
    ",s0,s1\nLYZ,1,2\nLYZ,3,\u22124\n\fgene,S1,s0,AAAC-1\nCD4,5,6,7\n",
]


def saved(save, *arguments, **options):
    file = io.BytesIO()
    save(file, *arguments, **options)
    return file.getvalue()


def cell(*entries):
    result = np.empty((1, len(entries)), dtype=object)
    for i, entry in enumerate(entries):
        result[0, i] = entry
    return result


def main():
    sparse = scipy.sparse.csc_matrix(X)
    arrays = [X.astype(t) for t in ("<f2", "<f4", ">f8", "g", "i1", ">u4", "?")]
    arrays += [X.T, Y, WORDS, WORDS.astype("S")]
    workspaces = [
        {"X": cell(X, X[:, :2].astype("u1")), "Y": Y},
        {"a": sparse, "b": sparse > 1, "gt": WORDS},
        {"data": cell(X.T, sparse.T), "truelabel": cell(Y, Y), "names": cell(*WORDS)},
        {"s": {"a": X, "b": X + 1j}, "Y": np.eye(2)[Y - 1]},
    ]
    seeds = {
        "npy": [saved(np.save, array)[6:] for array in arrays],
        "matrix_market": [
            saved(scipy.io.mmwrite, matrix)[14:]
            for matrix in (X, sparse, X @ X.T, sparse @ sparse.T, Y[:, None])
        ]
        + [b" matrix coordinate pattern skew-symmetric\n2 2 1\n2 1\n"],
        "mat": [
            saved(scipy.io.savemat, workspace, do_compression=packed)[128:]
            for workspace in workspaces
            for packed in (False, True)
        ],
        "delimited": [bytes([i]) + text.encode() for text in TABLES for i in range(8)],
    }
    for target, files in seeds.items():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        for i, contents in enumerate(files):
            (folder / f"seed{i}").write_bytes(contents)


if __name__ == "__main__":
    main()
