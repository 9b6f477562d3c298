"""The comparison itself, on a miniature library that is changed in one way at a time."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

HEADER = """
enum status { OK, FAILED };
struct inner { unsigned long size; int first; int second; };
struct outer { unsigned long size; struct inner *inner; int (*callback)(int); int last; };
struct handle;
enum status use(struct handle *handle, struct outer *outer);
void other(int count);
"""
SOURCE = """
#include "api.h"
struct handle { int secret; };
enum status use(struct handle *handle, struct outer *outer) { return handle->secret + outer->size; }
void other(int count) {}
"""
GROWTH = ("int second;", "int second; long third;")


def describe(folder, *changes):
    (folder / "include").mkdir(parents=True)
    for name, text in [("include/api.h", HEADER), ("api.c", SOURCE)]:
        for old, new in changes:
            text = text.replace(old, new)
        (folder / name).write_text(text)
    subprocess.run(
        f"{os.environ['CC']} -g -shared -fPIC -Iinclude api.c -o api.so"
        f" && {os.environ['DESCRIBE_ABI']} api.so > api.abi",
        shell=True,
        cwd=folder,
        check=True,
    )
    return folder / "api.abi"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return describe(tmp_path_factory.mktemp("recorded"))


def compare(recorded, current):
    return subprocess.call(
        [sys.executable, Path(__file__).parent / "compare.py", recorded, current]
    )


def test_additions_and_private_changes_pass(recorded, tmp_path):
    current = describe(
        tmp_path,
        GROWTH,
        ("FAILED", "FAILED, STOPPED"),
        ("int secret;", "double more; int secret;"),
        ("void other(int count) {}", "void other(int count) {} void added(void) {}"),
    )
    assert compare(recorded, current) == 0


@pytest.mark.parametrize(
    "change",
    [
        ("other", "renamed"),
        ("int count", "long count"),
        ("OK, FAILED", "FAILED, OK"),
        ("int first;", "float first;"),
        ("int first;", "long inserted; int first;"),
        ("int first; int second;", "int second; int first;"),
        (" int last;", ""),
        ("int last;", "int last; int in_the_padding;"),
        ("(int);", "(int, int);"),
    ],
)
def test_a_break_fails_even_beside_growth(recorded, tmp_path, change):
    abi_change = 4
    assert compare(recorded, describe(tmp_path, GROWTH, change)) & abi_change
