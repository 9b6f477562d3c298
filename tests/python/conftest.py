import signal

import pytest
from samples import frames, generate, quick


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::corregen.CorreGenWarning")


@pytest.fixture(autouse=True)
def ctrl_c_is_not_ignored():
    """A script's background job starts with it ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def sample():
    return generate()


@pytest.fixture(scope="session")
def model(sample):
    return quick().fit(frames(sample.views))
