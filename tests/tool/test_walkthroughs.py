"""The manual's worked examples run as they stand, and lead where it says."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, run, summary, table

BLOCK_OR_COMMAND = re.compile(r"^```(\w+)\n(.*?)^```|^    ([^\n]+)", re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def in_a_checkout(tmp_path, monkeypatch):
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    monkeypatch.chdir(tmp_path)


def type_in(command):
    program, *words = shlex.split(command)
    if program == "cd":
        os.chdir(*words)
    elif program == "python3":
        subprocess.run([sys.executable, *words], check=True)
    else:
        assert program == "corregen"
        return run(*words).stdout
    return ""


def follow(page):
    """Returns the lines that the commands print, and those that the page quotes."""
    printed, quoted, names = [], [], {}
    for language, block, command in BLOCK_OR_COMMAND.findall((ROOT / page).read_text("utf-8")):
        if command:
            printed += type_in(command).splitlines()
        elif language == "python":
            exec(block, names)
        else:
            quoted += block.splitlines()
    return printed, quoted


def test_the_cohort_and_the_pictures_are_mended():
    printed, quoted = follow("docs/repair.md")
    assert set(quoted) <= set(printed)
    for views in ["cohort/mended/*.csv", "pictures/mended/*_emb"]:
        run("audit", *sorted(Path("build").glob(views)), "--out", "again")
        assert not any(summary(Path("again"))["suspect_pairs"])
    given, mended = (
        [row["caption"] for row in table(Path("build/pictures", folder, "samples.csv"))]
        for folder in [".", "mended"]
    )
    assert (mended[5], mended[1000], mended[1001]) == (given[700], given[1370], given[1000])


def test_a_new_donor_gets_the_names_of_the_study(capsys):
    follow("docs/cite-seq.md")
    assert "MS4A1" in capsys.readouterr().out
    truth = np.array([cell["truth"] for cell in table(Path("newcomer.csv"))])
    cells = table(Path("mapped/clusters.csv"))
    labels = np.array([cell["label"] for cell in cells])
    unfamiliar = np.array([cell["unfamiliar"] == "1" for cell in cells])
    known = truth != "dendritic"
    assert np.mean(labels[known] == truth[known]) > 0.98
    assert unfamiliar[~known].mean() > 0.9
    assert unfamiliar[known].mean() < 0.05
