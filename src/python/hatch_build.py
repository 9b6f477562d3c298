"""Puts libcorregen's sources into the source distribution, and its build into the wheel."""

import os
import re
import subprocess
import sysconfig
import warnings
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface  # type: ignore

HERE = Path(__file__).resolve().parent
PACKED = "libcorregen"  # where a source distribution keeps the library's sources
SOURCES = HERE / PACKED if (HERE / PACKED).is_dir() else HERE.parents[1]
SONAME = "libcorregen.so.1"
PAGE = "libcorregen_page.so"
PAGE_SOURCES = (
    "src/files",
    "src/input",
    "src/report",
    "src/run",
    "src/support",
    "src/python/page.c",
)


def library_version() -> str:
    header = (SOURCES / "include/corregen.h").read_text()
    return str(re.findall(r'#define CORREGEN_VERSION "(.*)"', header)[0])


def packed_sources() -> dict[str, str]:
    names = ("Makefile", "include", "lib", "pkgconfig", *PAGE_SOURCES)
    return {str(SOURCES / name): f"{PACKED}/{name}" for name in names}


def built_libraries(build: Path) -> dict[str, str]:
    """Builds against SciPy's OpenBLAS, whose prefixed symbols clash with no other BLAS."""
    openblas = distribution("scipy-openblas32")
    folder = Path(str(openblas.locate_file("scipy_openblas32")))
    command = [
        "make",
        f"--jobs={len(os.sched_getaffinity(0))}",
        f"BUILD={build}",
        f"CFLAGS={os.environ.get('CFLAGS', '-O2')}",
        f"OPENBLAS_CFLAGS=-isystem '{folder}/include' -DBLAS_SYMBOL_PREFIX=scipy_",
        f"OPENBLAS_LIBS=-L'{folder}/lib' -lscipy_openblas -Wl,-rpath,'$$ORIGIN'",
    ]
    subprocess.run([*command, str(build / SONAME)], cwd=SOURCES, check=True)
    if subprocess.run([*command, str(build / PAGE)], cwd=SOURCES, check=False).returncode:
        warnings.warn("to_html is left out: it needs GLib, Jansson and D3", stacklevel=1)
    files = [build / SONAME, *build.glob(PAGE), *folder.glob("lib/*.so*")]
    licenses = [file.locate() for file in openblas.files or [] if file.name == "LICENSE.txt"]
    return {str(file): f"corregen/lib/{file.name}" for file in files} | {
        str(licenses[0]): "corregen/lib/LICENSE-OpenBLAS.txt"
    }


class LibraryHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = TemporaryDirectory()
        if self.target_name == "sdist":
            build_data["force_include"].update(packed_sources())
            return
        build_data["force_include"].update(built_libraries(Path(self.scratch.name)))
        # ctypes needs no Python ABI, so one wheel serves every version.
        build_data["tag"] = "py3-none-" + re.sub("[-.]", "_", sysconfig.get_platform())
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
