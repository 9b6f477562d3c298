"""What the wheel holds, and its agreement with the header and the tool."""

import ctypes
import os
import re
import subprocess
from importlib.metadata import version
from pathlib import Path

import corregen
import numpy as np
import pandas as pd
from corregen import _abi
from numpy.testing import assert_array_equal
from samples import BUILD, TOP, frames, run_python

FOLDER = Path(corregen.__file__).parent


def test_the_wheel_needs_only_the_c_library():
    assert corregen.__version__ == version("corregen")
    assert (FOLDER / "py.typed").exists()
    listing = subprocess.check_output(["ldd", FOLDER / "lib/libcorregen.so.1"], text=True)
    found = dict(re.findall(r"lib(\S+)\.so\S* => (\S+)", listing))
    outside = {name for name, path in found.items() if not Path(path).is_relative_to(FOLDER)}
    assert outside <= {"c", "m", "pthread", "dl"}
    assert "scipy_openblas" in found


def test_the_optional_packages_are_not_needed():
    script = """
import runpy, sys
class Uninstalled:
    def find_spec(name, *_):
        if name in ("pandas", "anndata", "mudata", "matplotlib", "torch"):
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Uninstalled)
runpy.run_path(sys.argv[1])
"""
    assert "undid the swap" in run_python("-c", script, TOP / "tests/python/first_fit.py")


def test_the_structs_and_statuses_are_the_headers(tmp_path):
    facts = [f"CORREGEN_{status.name} == {status.value}" for status in _abi.Status]
    for struct in (own for own in _abi.Struct.__subclasses__() if own.__module__ == _abi.__name__):
        name = "corregen" + re.sub("[A-Z]", lambda letter: "_" + letter[0].lower(), struct.__name__)
        facts.append(f"sizeof({name}) >= {ctypes.sizeof(struct)}")
        for field, kind in struct._fields_:
            facts.append(f"offsetof({name}, {field}) == {getattr(struct, field).offset}")
            facts.append(f"sizeof((({name} *)0)->{field}) == {ctypes.sizeof(kind)}")
    source = tmp_path / "facts.c"
    source.write_text("".join(f'_Static_assert({fact}, "{fact}");\n' for fact in facts))
    compiler = os.environ.get("CC", "cc").split()
    subprocess.run(
        [*compiler, "-fsyntax-only", "-include", TOP / "include/corregen.h", source], check=True
    )


def test_the_same_library_gives_the_tools_results(sample, tmp_path):
    a, b = frames(sample.views)
    a.iloc[3, 2] = np.nan
    a.to_csv(tmp_path / "a.csv", index_label="id")
    b.iloc[:2:-1].to_csv(tmp_path / "b.csv", index_label="id")
    fit = "fit a.csv b.csv -k 3 --threads 1 --set epochs=2 --out tool --quiet"
    subprocess.run([BUILD / "corregen", *fit.split()], cwd=tmp_path, check=True)
    script = """
import corregen, numpy, pandas
views = [pandas.read_csv(f"{name}.csv", index_col=0, float_precision="round_trip") for name in "ab"]
model = corregen.CorreGen(3, n_jobs=1, epochs=2).fit(views)
model.save("model.corregen")
numpy.save("embedding.npy", model.embedding_)
model.report_.to_frame().to_csv("pairs.csv")
pandas.DataFrame(model.markers_).to_csv("markers.csv", index=False)
"""
    run_python("-c", script, cwd=tmp_path, CORREGEN_LIBRARY=str(BUILD / "libcorregen.so.1"))

    def both(name, read):
        return read(tmp_path / name), read(tmp_path / "tool" / name)

    assert len(set(both("model.corregen", Path.read_bytes))) == 1
    assert_array_equal(*both("embedding.npy", np.load))
    for name in ("pairs.csv", "markers.csv"):
        ours, tools = both(name, pd.read_csv)
        pd.testing.assert_frame_equal(ours, tools, rtol=1e-3, atol=1e-4)
