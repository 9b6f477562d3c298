"""Help, and the refusal of wrong command lines and bad input."""

import os
import re

import numpy as np
import pytest
from harness import ROOT, make_views, refusal, run, save_table, save_views, small, summary

COMMANDS = ["fit", "audit", "match", "repair", "predict", "evaluate", "inspect", "settings"]


def test_help_names_every_command():
    text = run("--help").stdout
    assert all(f"corregen {command}" in text for command in COMMANDS)


def test_version():
    assert re.match(r"corregen \d+\.\d+\.\d+\n", run("--version").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_option_is_in_the_manuals(command):
    options, examples = run(command, "--help").stdout.split("Examples:")
    assert f"corregen {command}" in examples
    man_page = (ROOT / "docs/corregen.1").read_text().replace("\\-", "-")
    manual = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    for option in re.findall(r"--[a-z-]+", options):
        assert option in man_page
        assert option in manual


def test_settings_lists_what_a_fit_records(fitted):
    listed = dict(re.findall(r"^(\w+) = (.*)$", run("settings").stdout, re.MULTILINE))
    assert list(listed) == list(summary(fitted.out)["settings"])
    assert listed["epochs"] == "60  (paper: 200)"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "no command"),
        ("fti", "did you mean 'fit'?"),
        ("--verison", "did you mean '--version'?"),
        ("xyzzy", "`corregen --help` lists them"),
        ("fit a b -k 3 --out o --labls y", "did you mean '--labels'?"),
        ("fit a b -k 3 --output=o", "did you mean '--out'?"),
        ("fit a b -k 3 --out o --recluster", "unknown option '--recluster'"),
        ("fit a b -k 3 --out o --set epoch=3", "did you mean 'epochs'?"),
        ("fit a b -k 3 --out o --set batch-size=8", "did you mean 'batch_size'?"),
        ("fit a b -k 3 --out o --set xyzzy=3", "`corregen settings` lists them"),
        ("fit a b -k 3 --out o --set epochs", "KEY=VALUE"),
        ("fit a b -k 3 --out o --set rho=2", "rho"),
        ("fit a b -k 3 --out o --preset papr", "did you mean 'paper'?"),
        ("fit a b -k 3 --out o --seed x", "seed"),
        ("fit a b -k 3 --out o --threads -1", "threads"),
        ("fit a b -k 3 --out o --checkpoint-every soon", "seconds"),
        ("fit a b -k 3 --out o --view-weights 1,-1", "view_weights"),
        ("fit a b -k 3 --out o --view-weights 1,2 --preset paper", "needs the preset auto"),
        ("fit a b -k 0 --out o", "-k takes a number"),
        ("fit a b -k2.5 --out o", "not '2.5'"),
        ("fit a b --out o", "needs -k"),
        ("fit a b -k 3", "needs --out"),
        ("fit a b -k 3 --out", "--out"),
        ("fit -k 3 --out o", "no files"),
        ("audit a b", "needs --out"),
        ("audit a b -k 3 --out o", "unknown option '-k'"),
        ("audit a b --set epochs=3 --out o", "epochs plays no part in an audit"),
        ("predict model --out o", "a model and then the views"),
        ("predict model a b --set epochs=3 --out o", "fixes the setting epochs"),
        ("evaluate a b --out o --mismatch 0,50", "from 0 to 1"),
        ("evaluate a b --out o --corrupt 0.1,", "from 0 to 1"),
        ("evaluate a b --out o --runs 0", "--runs"),
        ("inspect", "no files"),
        ("settings rho", "no arguments"),
    ],
)
def test_wrong_command_line(words, message, tmp_path):
    assert message in refusal(*words.split(), status=2, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


def with_infinity(views):
    views[1][7, 2] = np.inf
    return views


@pytest.mark.parametrize(
    ("spoil", "clusters", "words"),
    [
        (with_infinity, 3, ["view1.npy", "row 7", "column 2"]),
        (lambda views: [views[0], views[1][:19]], 3, ["20", "19"]),
        (lambda views: views, 21, ["-k is 21", "20 rows"]),
    ],
)
def test_bad_input_gets_one_line(spoil, clusters, words, tmp_path):
    files = save_views(tmp_path, spoil(make_views(20)[0]))
    line = refusal("fit", *files, "-k", clusters, "--out", tmp_path / "out")
    assert all(word in line for word in words), line
    assert not (tmp_path / "out").exists()


def test_missing_file_with_a_line_break_in_its_name(data, tmp_path):
    line = refusal("fit", data.files[0], "no\nsuch.npy", "-k", 3, "--out", tmp_path)
    assert "no such.npy" in line


def test_files_after_a_double_dash(data, tmp_path):
    (tmp_path / "-k.npy").write_bytes(data.files[0].read_bytes())
    done = run("inspect", "--", "-k.npy", data.files[1], cwd=tmp_path)
    assert "-k.npy" in done.stdout
    assert "300 samples in 2 views" in done.stdout


def test_inspect_shows_the_first_names(data, tmp_path):
    named = save_table(tmp_path / "a.csv", data.views[0][:, :2], ["CD4", "two\nlines"])
    assert run("inspect", named, data.files[1]).stdout.splitlines()[2:5] == [
        'samples: "s0", "s1", "s2", ...',
        'features of view 0: "CD4", "two lines"',
        "features of view 1: no names, so numbered from 0",
    ]


def test_a_folder_that_cannot_be_made(data):
    line = refusal(*data.fit, *small(), "--out", data.files[0] / "out")
    assert "Not a directory" in line


def test_a_checkpoint_that_is_a_fifo(data, tmp_path):
    os.mkfifo(tmp_path / "state")
    line = refusal(*data.fit, "--checkpoint", tmp_path / "state", "--out", tmp_path / "out")
    assert "not a regular file" in line


def test_a_failed_write_to_standard_output_is_a_failure():
    with open("/dev/full", "w") as full:
        assert "No space left" in run("settings", status=1, stdout=full).stderr
