import pytest
from samples import frames, generate, quick


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::corregen.CorreGenWarning")


@pytest.fixture(scope="session")
def sample():
    return generate()


@pytest.fixture(scope="session")
def model(sample):
    return quick().fit(frames(sample.views))
