"""`make install` gives a copy that hosts can build against without the checkout."""

import os
import shlex
import shutil

import pytest

from commands import BUILD, CC, CXX, ROOT, numbers, run

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
AS_C99 = [*CC, "-std=c99", *STRICT]
AS_CXX = [*CXX, "-x", "c++", "-std=c++11", *STRICT]


def make(*arguments):
    return run("make", f"BUILD={os.environ['BUILD']}", *arguments, MAKEFLAGS="")


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed") / "my prefix"
    make("install", f"PREFIX={folder}")
    return folder


@pytest.fixture
def sources(tmp_path):
    needs_mpi = shutil.ignore_patterns("mpi_*")
    return shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=needs_mpi)


def pkg_config(prefix, *options):
    path = str(prefix / "lib/pkgconfig")
    return shlex.split(run("pkg-config", *options, "corregen", PKG_CONFIG_PATH=path))


def test_destdir_stages_every_file_and_uninstall_removes_them(tmp_path):
    version = run(BUILD / "corregen", "--version").split()[1]
    make("install", f"DESTDIR={tmp_path}", "PREFIX=/opt/x")
    assert files_under(tmp_path / "opt/x") == {
        "bin/corregen",
        "include/corregen.h",
        "include/corregen.hpp",
        "lib/libcorregen.a",
        "lib/libcorregen.so",
        "lib/libcorregen.so.1",
        f"lib/libcorregen.so.{version}",
        "lib/pkgconfig/corregen.pc",
        "lib/cmake/corregen/corregen-config.cmake",
        "lib/cmake/corregen/corregen-config-version.cmake",
        "share/man/man1/corregen.1",
    }
    assert pkg_config(tmp_path / "opt/x", "--cflags", "--libs") == [
        "-I/opt/x/include",
        "-L/opt/x/lib",
        "-lcorregen",
    ]
    assert pkg_config(tmp_path / "opt/x", "--modversion") == [version]
    make("uninstall", f"DESTDIR={tmp_path}", "PREFIX=/opt/x")
    assert not files_under(tmp_path)


def test_the_installed_tool_runs(prefix):
    assert "sinkhorn_reg" in run(prefix / "bin/corregen", "settings", cwd=prefix)


@pytest.mark.parametrize("compiler", [AS_C99, AS_CXX], ids=["c99", "c++"])
def test_examples_build_against_the_shared_library(prefix, sources, compiler):
    flags = pkg_config(prefix, "--cflags", "--libs")
    for source in sources.glob("*.c"):
        run(*compiler, source.name, *flags, "-o", source.stem, cwd=sources)
    output = run(sources / "own_loop", cwd=sources, LD_LIBRARY_PATH=str(prefix / "lib"))
    assert numbers("ACC #", output)[0] > 90


def test_an_example_builds_against_the_static_library(prefix, sources):
    flags = pkg_config(prefix, "--static", "--cflags", "--libs")
    flags[flags.index("-lcorregen")] = "-l:libcorregen.a"
    run(*AS_C99, "streaming.c", *flags, "-o", "streaming", cwd=sources)
    assert "libcorregen" not in run("readelf", "--dynamic", sources / "streaming")
    assert numbers("ACC #", run(sources / "streaming", cwd=sources))[0] > 90


def test_cmake_finds_both_libraries(prefix, sources):
    run("cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=sources)
    run("cmake", "--build", "out", cwd=sources, MAKEFLAGS="")
    assert run(sources / "out/transport", cwd=sources).startswith("converged")
    assert numbers("ACC #", run(sources / "out/cpp_host", cwd=sources))[0] > 90


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("0.1", True),
        ("0.1...<99", True),
        ("0.1...{version}", True),
        ("{version} EXACT", True),
        ("0.1...0.9", False),
        ("0.1...<0.9", False),
        ("0.1...<{version}", False),
        ("99", False),
    ],
)
def test_cmake_holds_the_version_to_the_request(prefix, tmp_path, wanted, found):
    (version,) = pkg_config(prefix, "--modversion")
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.19)\n"
        "project(host NONE)\n"
        f"find_package(corregen {wanted.format(version=version)} QUIET NO_CMAKE_SYSTEM_PATH)\n"
        'message(STATUS "found: ${corregen_FOUND}")\n'
    )
    output = run("cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    assert numbers("found: #", output) == [found]


@pytest.mark.parametrize("place", ["PREFIX=~/.local", "PREFIX=here", "LIBDIR=lib", "DESTDIR=~/x"])
def test_a_relative_place_is_refused(place):
    with pytest.raises(AssertionError, match=place.split("=")[0] + " must"):
        make("--dry-run", "install", place)


def test_without_apt_deps_lists_what_to_install(tmp_path):
    for program in ("make", "sed", "find"):
        (tmp_path / program).symlink_to(shutil.which(program))
    listed = run(tmp_path / "make", "deps", PATH=str(tmp_path), MAKEFLAGS="").split()
    assert {"libopenblas-dev", "libmatio-dev", "check"} <= set(listed)
