"""The package as a guest of a Python process: signals, threads and workers."""

import io
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest
from numpy.testing import assert_array_equal
from samples import quick
from sklearn.exceptions import NotFittedError
from tqdm import tqdm

ENDLESS = {"epochs": 1_000_000, "verbose": True}


class Terminal:
    """Stands in for stderr, and acts when the bar first shows the training."""

    def __init__(self, action):
        self.action, self.acted = action, threading.Event()

    def write(self, text):
        if "train" in text and not self.acted.is_set():
            self.acted.set()
            self.action()

    def flush(self):
        pass


def tqdm_is_free():
    """Whether another thread could draw a bar."""
    other = threading.Thread(target=lambda: tqdm.write("", io.StringIO()), daemon=True)
    other.start()
    other.join(60)
    return not other.is_alive()


def test_ctrl_c_ends_a_fit(sample, model, monkeypatch):
    monkeypatch.setattr("sys.stderr", Terminal(lambda: os.kill(os.getpid(), signal.SIGINT)))
    endless = quick(**ENDLESS)
    with pytest.raises(KeyboardInterrupt):
        endless.fit(sample.views)
    for thread in threading.enumerate():
        if thread.name == "corregen":
            thread.join()
    assert tqdm_is_free()
    with pytest.raises(NotFittedError):
        endless.predict(sample.views)
    assert_array_equal(quick().fit(sample.views).embedding_, model.embedding_)


def test_a_failing_terminal_ends_a_fit(sample, monkeypatch):
    monkeypatch.setattr("sys.stderr", Terminal(lambda: 1 / 0))
    with pytest.raises(ZeroDivisionError):
        quick(**ENDLESS).fit(sample.views)
    assert tqdm_is_free()


def test_only_verbose_prints(sample, capfd):
    quick().fit(sample.views)
    assert capfd.readouterr() == ("", "")
    quick(verbose=True).fit(sample.views)
    assert "train:" in capfd.readouterr().err


def test_threads_share_a_model(sample, model):
    with ThreadPoolExecutor(3) as pool:
        for embedding in pool.map(model.transform, [sample.views] * 6):
            assert_array_equal(embedding, model.transform(sample.views))


def test_joblib_workers_fit(sample, model):
    fits = joblib.Parallel(2)(joblib.delayed(quick().fit)(sample.views) for _ in range(2))
    for fit in fits:
        assert_array_equal(fit.transform(sample.views), model.transform(sample.views))


def test_a_worker_forked_after_a_fit_fits_on_several_threads(sample):
    expected = quick(n_jobs=2).fit(sample.views).embedding_
    with multiprocessing.get_context("fork").Pool(1) as pool:
        forked = pool.apply_async(quick(n_jobs=2).fit, [sample.views]).get(timeout=600)
    assert_array_equal(forked.embedding_, expected)
