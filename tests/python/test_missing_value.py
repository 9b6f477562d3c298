"""Which numbers stand for "missing", and which only look so."""

import corregen
import numpy as np
import pytest
from corregen import CorreGenWarning
from numpy.testing import assert_allclose, assert_array_equal
from samples import quick
from scipy import sparse

pytestmark = pytest.mark.filterwarnings("ignore::corregen.CorreGenWarning")
RANDOM = np.random.default_rng(0)
GAPS = RANDOM.random((300, 24)) < 0.05
GAPS[7] = True


def counts(mean, spread=1.0):
    return RANDOM.poisson(RANDOM.lognormal(np.log(mean), spread, (3, 24))[np.arange(300) % 3])


def log_cpm(x, base=np.e):
    return np.log1p(1e6 * x / np.maximum(x.sum(axis=1, keepdims=True), 1)) / np.log(base)


@pytest.mark.parametrize("form", [np.asarray, np.float32, sparse.csr_matrix])
@pytest.mark.parametrize("code", [-9999, 999.9, 0])
def test_a_code_reads_as_nan_does(sample, code, form, tmp_path):
    view, other = 24 + sample.views[0] / 10, sample.views[1]
    coded, gapped = (form(np.where(GAPS, value, view)) for value in (code, np.nan))
    with pytest.warns(CorreGenWarning, match=f"view 0: cells with the value {code}, ") as heard:
        model = quick().fit([coded, other])
    assert "missing_value" in [warning.message.code for warning in heard]
    expected = quick().fit([gapped, other])
    assert_array_equal(model.finding_, expected.finding_)
    assert_allclose(model.embedding_, expected.embedding_, atol=1e-5)
    assert_allclose(model.markers_["effect"], expected.markers_["effect"], rtol=1e-5)

    model.save(tmp_path / "model")
    loaded = corregen.CorreGen.load(tmp_path / "model")
    assert_allclose(loaded.transform([coded[:1], other[:1]]), model.embedding_[:1], atol=1e-5)
    assert quick(missing_value=False).fit([coded, other]).settings_["missing_value"] == "off"


MEASURED = {
    "counts with dropouts": np.where(GAPS, 0, counts(500, 0.1)),
    "logged counts": np.log1p(counts(2)),
    "logged counts with a small offset": np.log(counts(2) + 1e-9),
    "shallow log CPM": log_cpm(counts(1.5, 0.3)),
    "log2 CPM": log_cpm(counts(2, 0.5), 2),
    "yes or no": RANDOM.random((300, 24)) < 0.97,
    "yes or no, scaled by row": (RANDOM.random((300, 24)) < 0.8) / RANDOM.uniform(4, 5, (300, 1)),
    "rare genotypes": RANDOM.binomial(2, 0.04, (300, 24)),
    "clipped": RANDOM.normal(size=(300, 24)).clip(-2, 2),
    "a code in one column": np.where(GAPS & (np.arange(24) == 0), -99, RANDOM.random((300, 24))),
}


@pytest.mark.parametrize("kind", MEASURED)
def test_other_repeated_values_are_measurements(sample, kind):
    model = quick().fit([MEASURED[kind], sample.views[1]])
    assert model.settings_["missing_value"] == "off,off"
