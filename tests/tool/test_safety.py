"""Checkpoints, and what is left after an interrupt, kill -9 or a full disk."""

import os
import resource
import shutil
import signal
import time
from functools import partial
from pathlib import Path

import pytest
from harness import (
    ALL_RESULTS,
    PATIENCE,
    RESULTS,
    TOOL,
    contents,
    in_mask,
    refusal,
    run,
    run_interrupted,
    save_views,
    small,
    start,
    summary,
    wait_until,
)

ENDLESS = small(epochs=1000000)
LONG = small(epochs=150)


def start_training(*words):
    """The tool says how it read the files just before it trains."""
    process = start(*words)
    assert "view0.npy" in process.stderr.readline()
    return process


def kill(process):
    process.kill()
    process.communicate()


def disk_of(size):
    """A limit on the size of files fails a write just as a full disk does."""
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.fixture(scope="module")
def unbroken(data, tmp_path_factory):
    out = tmp_path_factory.mktemp("unbroken")
    run(*data.fit, *LONG, "--checkpoint", out / "state", "--out", out)
    return out


@pytest.fixture
def earlier(fitted, tmp_path):
    """A folder that holds the results of an earlier run."""
    return shutil.copytree(fitted.out, tmp_path / "out")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_resume_after_an_interrupt_gives_the_same_bits(data, unbroken, earlier, number):
    before = contents(earlier)
    words = [*data.fit, *LONG, "--out", earlier]
    line = run_interrupted(*words, number=number)
    assert line.endswith(f"--resume {earlier / 'checkpoint.corregen'}")
    assert contents(earlier, ALL_RESULTS) == before

    run(*words, "--resume", earlier / "checkpoint.corregen")
    assert contents(earlier, RESULTS) == contents(unbroken, RESULTS)
    assert summary(earlier)["resumed"]


def test_resume_keeps_what_auto_chose(data, tmp_path):
    words = ["fit", *data.files, "-k", "auto", "--set=epochs=40", "--set=hidden=16", "--out"]
    run(*words, tmp_path / "unbroken")
    run_interrupted(*words, tmp_path)
    run(*words, tmp_path, "--resume", tmp_path / "checkpoint.corregen")
    assert contents(tmp_path, RESULTS) == contents(tmp_path / "unbroken", RESULTS)


def test_resume_after_each_of_many_kills_gives_the_same_bits(data, unbroken, tmp_path):
    state = tmp_path / "state"
    words = [*data.fit, *LONG, "--checkpoint-every", 0, "--out", tmp_path]
    process = start(*words, "--checkpoint", state)
    wait_until(state.exists, process)
    for delay in [0.001, 0.003, 0.007, 0.013, 0.029, 0.047]:
        time.sleep(delay)
        kill(process)
        process = start_training(*words, "--resume", state)
    kill(process)
    run("fit", *data.files, "--resume", state, "--out", tmp_path)
    assert contents(tmp_path, RESULTS) == contents(unbroken, RESULTS)


@pytest.mark.parametrize("draft", ["embedding.npy", "model.corregen", "pairs.csv"])
def test_kill_while_writing_leaves_each_file_whole(data, unbroken, earlier, draft):
    old, new = contents(earlier, RESULTS), contents(unbroken, RESULTS)
    shutil.copy(unbroken / "state", earlier.parent)
    words = [*data.fit, "--resume", earlier.parent / "state", "--out", earlier]
    process = start(*words)
    while process.poll() is None and not (earlier / f".{draft}.partial").exists():
        pass
    kill(process)
    for name, content in contents(earlier, RESULTS).items():
        assert content in (old[name], new[name])

    run(*words)
    assert sorted(os.listdir(earlier)) == sorted(ALL_RESULTS)


@pytest.mark.parametrize("name", ["embedding.npy", "model.corregen", "report.html"])
def test_a_full_disk_leaves_the_earlier_results(data, earlier, name):
    before = contents(earlier)
    words = [*data.fit, *small(), "--seed", 1, "--quiet", "--out", earlier]
    line = run(*words, status=1, **disk_of(len(before[name]) * 9 // 10)).stderr.splitlines()[-1]
    assert line.startswith(f"corregen: cannot write {earlier}/")
    assert line.endswith("File too large")
    assert contents(earlier) == before


def test_a_full_disk_leaves_the_earlier_checkpoint(data, tmp_path):
    state = tmp_path / "state"
    words = [*data.fit, *small(), "--checkpoint", state, "--out", tmp_path / "out"]
    run(*words)
    before = state.read_bytes()
    done = run(*words, "--seed", 1, status=1, **disk_of(1000))
    assert "the checkpoint was not updated" in done.stderr
    assert state.read_bytes() == before
    assert sorted(os.listdir(tmp_path)) == ["out", "state"]


def test_resume_refuses_other_data_and_other_settings(data, unbroken, tmp_path):
    resume = ["--resume", unbroken / "state", "--out", tmp_path / "out"]
    changed = [view.copy() for view in data.views]
    changed[1][123, 4] += 1
    assert "other data" in refusal("fit", *save_views(tmp_path, changed), *resume)
    assert "epochs=150" in refusal(*data.fit, *resume, "--set", "epochs=200")
    assert "clusters=3" in refusal("fit", *data.files, *resume, "-k", 4)
    assert "hidden=32" in refusal(*data.fit, *resume, "--preset", "paper")


def test_a_checkpoint_never_replaces_something_of_value(data, tmp_path):
    words = [*data.fit, *ENDLESS, "--out", tmp_path, "--checkpoint"]
    assert "is no checkpoint" in refusal(*words, data.files[0])
    assert "No such file" in refusal(*words, tmp_path / "missing/state")
    run_interrupted(*words, tmp_path / "state")
    assert "unfinished run; go on with --resume" in refusal(*words, tmp_path / "state")


def test_results_never_replace_an_input(data, earlier):
    before = contents(earlier)
    words = ["fit", earlier / "embedding.npy", data.files[1], "-k", 3, "--out", earlier]
    assert "would replace the input" in refusal(*words)
    assert contents(earlier) == before


def test_results_never_replace_an_input_through_a_link(data, tmp_path):
    view = shutil.copy(data.files[0], tmp_path)
    (tmp_path / "embedding.npy").symlink_to(view)
    words = ["fit", view, data.files[1], "-k", 3, "--out", tmp_path]
    assert "would replace the input" in refusal(*words)


def test_results_keep_their_mode_and_follow_links(data, fitted, earlier, tmp_path):
    modes = {"clusters.csv": 0o600, "model.corregen": 0o664, "pairs.csv": 0o640}
    (tmp_path / "kept").mkdir()
    (earlier / "pairs.csv").rename(tmp_path / "kept/pairs")
    (earlier / "pairs.csv").symlink_to("../kept/pairs")
    (earlier / "embedding.npy").unlink()
    (earlier / "embedding.npy").symlink_to(tmp_path / "kept/not yet written")
    for name, mode in modes.items():
        (earlier / name).write_text("stale")
        (earlier / name).chmod(mode)

    run(*data.fit, *small(), "--labels", data.label_file, "--out", earlier)
    assert contents(earlier, RESULTS) == contents(fitted.out, RESULTS)
    assert {name: (earlier / name).stat().st_mode & 0o777 for name in modes} == modes
    assert (earlier / "pairs.csv").is_symlink() and (earlier / "embedding.npy").is_symlink()
    assert sorted(os.listdir(tmp_path / "kept")) == ["not yet written", "pairs"]


def test_a_fifo_is_refused_before_the_fit(data, tmp_path):
    os.mkfifo(tmp_path / "pairs.csv")
    line = refusal(*data.fit, *ENDLESS, "--out", tmp_path)
    assert line.endswith("pairs.csv: it is not a regular file")
    assert (tmp_path / "pairs.csv").is_fifo()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_a_signal_that_the_parent_ignores_stays_ignored(data, tmp_path, number):
    state = tmp_path / "state"
    words = [*data.fit, *ENDLESS, "--checkpoint", state, "--checkpoint-every", 0, "--out", tmp_path]
    process = start(*words, preexec_fn=lambda: signal.signal(number, signal.SIG_IGN))
    try:
        wait_until(state.exists, process)
        assert in_mask(process, "SigIgn", number) and in_mask(process, "SigCgt", signal.SIGTERM)
    finally:
        kill(process)


@pytest.mark.skipif(b"__asan_init" in Path(TOOL).read_bytes(), reason="ASan maps terabytes")
@pytest.mark.parametrize("megabytes", [150, 200, 250, 300, 400])
def test_a_limit_on_the_address_space_gives_a_result_or_a_message(data, tmp_path, megabytes):
    limit = (megabytes << 20,) * 2
    process = start(
        *[*data.fit, *small(), "--threads", 4, "--out", tmp_path],
        env={name: value for name, value in os.environ.items() if "NUM_THREADS" not in name},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit),
    )
    try:
        _, errors = process.communicate(timeout=PATIENCE)
    finally:
        process.kill()
    assert process.returncode == 0 or (megabytes < 400 and "out of memory" in errors), errors


@pytest.mark.skipif(b"__asan_init" in Path(TOOL).read_bytes(), reason="ASan maps terabytes")
def test_files_too_large_for_the_memory_give_a_message(tmp_path):
    (tmp_path / "a.csv").write_text("".join(f"sample{i},{i}.5\n" for i in range(1_500_000)))
    for megabytes in range(140, 300, 20):
        limit = partial(resource.setrlimit, resource.RLIMIT_AS, (megabytes << 20,) * 2)
        words = ["audit", *[tmp_path / "a.csv"] * 2, "--out", tmp_path / "out"]
        assert "out of memory" in run(*words, status=1, preexec_fn=limit).stderr


def test_two_runs_cannot_share_a_folder(data, tmp_path):
    words = [*data.fit, *ENDLESS, "--out", tmp_path]
    first = start_training(*words)
    try:
        assert "another run is writing" in refusal(*words)
    finally:
        kill(first)


def test_a_folder_never_mixes_the_results_of_two_commands(data, earlier):
    before = contents(earlier)
    for words in (["audit"], ["predict", earlier / "model.corregen"]):
        assert "holds the results of fit" in refusal(*words, *data.files, "--out", earlier)
    assert contents(earlier) == before


@pytest.mark.parametrize("name", ["markers.csv", "summary.json"])
def test_a_file_that_no_run_wrote_is_never_replaced(data, tmp_path, name):
    run("audit", *data.files, "--out", tmp_path)
    (tmp_path / name).write_text("my own")
    before = contents(tmp_path)
    assert "no recorded run wrote" in refusal(*data.fit, "--out", tmp_path)
    assert contents(tmp_path) == before


def test_all_cores_count_where_openmp_is_loaded():
    environment = {"LD_PRELOAD": "libgomp.so.1", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    assert run("--version", env=environment).stdout == run("--version", env={}).stdout
