import signal
from types import SimpleNamespace

import numpy as np
import pytest
from browser import Browser
from harness import CLASSES, SWAPPED, make_views, run, save_views, small


@pytest.fixture(autouse=True)
def ctrl_c_is_not_ignored():
    """The tool would inherit that from a suite that runs in the background."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """Two views with some wrong pairs, and their labels. No test changes them."""
    folder = tmp_path_factory.mktemp("data")
    views, labels = make_views(swapped=SWAPPED)
    np.save(folder / "labels.npy", labels)
    files = save_views(folder, views)
    return SimpleNamespace(
        views=views,
        files=files,
        labels=labels,
        label_file=folder / "labels.npy",
        fit=["fit", *files, "-k", CLASSES],
    )


@pytest.fixture(scope="session")
def fitted(data, tmp_path_factory):
    """One fit of `data`, with its labels."""
    out = tmp_path_factory.mktemp("fitted")
    done = run(*data.fit, *small(), "--labels", data.label_file, "--out", out)
    return SimpleNamespace(out=out, done=done, model=out / "model.corregen")


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("downloads"))
    yield browser
    browser.driver.quit()


@pytest.fixture
def page(chromium):
    yield chromium
    chromium.forget()
    assert chromium.errors() == []
