"""CorreGenLoss against the authors' numbers, and in a training loop."""

import copy
import math
import re
from functools import partial

import numpy as np
import pytest
import torch
from corregen.torch import CorreGenLoss
from samples import TOP, run_python
from torch import nn
from torch.nn.functional import cross_entropy, normalize
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint


def read_vectors(name):
    text = (TOP / "tests/vectors" / name).read_text()
    blocks = re.findall(r"^([a-z]\S*) (\d+) (\d+)\n((?:[-\d].*\n)+)", text, re.MULTILINE)
    return {
        key: torch.tensor(np.array(cells.split(), np.float32)).reshape(int(rows), int(columns))
        for key, rows, columns, cells in blocks
    }


def test_the_value_and_the_gradient():
    vectors = read_vectors("loss.txt")
    queries = vectors["query"].requires_grad_()
    loss = CorreGenLoss(0.5)(queries, vectors["key"], posterior=vectors["posterior"])
    loss.backward()
    assert_close(loss, vectors["loss"][0, 0], rtol=0, atol=1e-6)
    assert_close(queries.grad, vectors["query_gradient"], rtol=0, atol=1e-6)


def networks(vectors, view):
    """The paper's encoder and predictor with the stored weights."""

    def linear(name):
        weight, bias = vectors[f"start.{name}.weight"], vectors.get(f"start.{name}.bias")
        layer = nn.Linear(*weight.T.shape, bias=bias is not None)
        layer.load_state_dict({"weight": weight} | ({} if bias is None else {"bias": bias[0]}))
        return layer

    layers = []
    for block in range(3):
        layers.append(linear(f"online.view{view}.block{block}"))
        layers += [nn.BatchNorm1d(layers[-1].out_features, affine=block < 2), nn.ReLU()]
    first, second = (linear(f"predictor.view{view}.block{block}") for block in range(2))
    return nn.Sequential(*layers[:-1]), nn.Sequential(first, nn.ReLU(), second)


def test_six_steps_of_the_papers_training():
    vectors = read_vectors("training_2_views.txt")
    online, predictor = map(
        nn.ModuleList, zip(*(networks(vectors, v) for v in (0, 1)), strict=True)
    )
    target = copy.deepcopy(online).requires_grad_(False)
    optimizer = torch.optim.Adam([*online.parameters(), *predictor.parameters()], 0.01, (0.9, 0.99))
    within, across = (
        CorreGenLoss(0.5, warmup_steps=4, within_view=inside, sinkhorn_rounds=50)
        for inside in (True, False)
    )
    for step, expected in enumerate(vectors["losses"][0]):
        for slow, fast in zip(target.parameters(), online.parameters(), strict=True):
            slow.lerp_(fast.detach(), 0.02)
        z, t = ([tower[v](vectors[f"x{v}"]) for v in (0, 1)] for tower in (online, target))
        a = [vectors[f"marginal{v}"][0] if step >= 4 else None for v in (0, 1)]
        loss = sum(
            within(z[v], t[v], a[v], a[v]) + across(predictor[v](z[v]), t[1 - v], a[v], a[1 - v])
            for v in (0, 1)
        )
        optimizer.zero_grad()
        (loss / 2).backward()
        optimizer.step()
        assert_close(loss / 2, expected, rtol=0, atol=1e-4)


@pytest.fixture
def pairs():
    random = torch.Generator().manual_seed(0)
    return [torch.randn(16, 8, generator=random).requires_grad_() for _ in range(2)]


def test_the_warm_up_by_rows_is_info_nce(pairs):
    queries, keys = pairs
    info_nce = cross_entropy(normalize(queries) @ normalize(keys).T / 0.1, torch.arange(16))
    criterion = CorreGenLoss(softmax="row", warmup_steps=1)
    assert_close(16 * criterion.eval()(queries, keys), info_nce)
    assert_close(16 * criterion.train()(queries, keys), info_nce)
    resumed = CorreGenLoss(softmax="row", warmup_steps=1)
    resumed.load_state_dict(criterion.state_dict())
    assert 16 * resumed(queries, keys) < info_nce / 2


def test_the_posterior_follows_moved_rows(pairs):
    order = torch.arange(16).roll(3)
    q = CorreGenLoss().posterior(pairs[0][order[:12]].bfloat16(), pairs[0])
    assert q.shape == (12, 16)
    assert q.argmax(dim=1).equal(order[:12])


def test_both_towers_and_the_temperature_learn(pairs):
    criterion = copy.deepcopy(CorreGenLoss(nn.Parameter(torch.tensor(0.1)), warmup_steps=0))
    criterion(*pairs).backward()
    assert all(leaf.grad.abs().sum() > 0 for leaf in [*pairs, criterion.temperature])


def test_bad_input_is_named(pairs):
    queries, keys = pairs
    criterion = CorreGenLoss(warmup_steps=0)
    with pytest.raises(ValueError, match="N x D and M x D"):
        criterion(queries, keys[:, 1:])
    with pytest.raises(ValueError, match="16 weights"):
        criterion(queries, keys, torch.ones(3))
    with pytest.raises(ValueError, match="rho"):
        CorreGenLoss(rho=1)


def test_the_example_beats_info_nce():
    options = ["--images=4096", "--test-images=1000", "--epochs=14"]
    output = run_python(TOP / "examples/two_towers.py", *options, OMP_NUM_THREADS="1")
    info_nce, ours = map(float, re.findall(r"recall@1 (\S+)", output))
    assert ours > info_nce + 0.03


@pytest.mark.parametrize("reentrant", [True, False])
def test_checkpointing_changes_neither_the_count_nor_the_gradient(pairs, reentrant):
    def gradient(call):
        criterion = CorreGenLoss(warmup_steps=1)
        queries, keys = (side.detach().clone().requires_grad_() for side in pairs)
        (call(criterion, queries, keys) + call(criterion, keys, queries)).backward()
        assert criterion.steps == 2
        return queries.grad

    plain = gradient(lambda criterion, *sides: criterion(*sides))
    assert torch.allclose(gradient(partial(checkpoint, use_reentrant=reentrant)), plain)


def test_an_overflow_gives_nan_for_the_scaler_to_skip(pairs):
    queries, keys = (side.detach().clone() for side in pairs)
    queries[0, 0] = math.inf
    criterion = CorreGenLoss(warmup_steps=0)
    assert criterion.posterior(queries.half(), keys.half()).isnan().all()
    assert criterion(queries, keys).isnan()


@pytest.mark.skipif(not hasattr(torch, "compile"), reason="needs PyTorch 2")
def test_it_may_be_compiled(pairs):
    compiled = torch.compile(CorreGenLoss(warmup_steps=1), backend="aot_eager")
    plain = CorreGenLoss(warmup_steps=1)
    for _ in range(2):
        assert torch.allclose(compiled(*pairs), plain(*pairs))


def test_at_a_low_temperature_the_target_only_weighs_the_given_pairs():
    queries = torch.randn(64, 32, generator=torch.Generator().manual_seed(0))
    keys = torch.cat([queries[:8].roll(1, 0), queries[8:]])
    target = CorreGenLoss(0.01).posterior(queries, keys)
    assert torch.equal(target, target.diag().diag())
    assert target.diag()[:8].max() < 0.1 and target.diag()[8:].min() == 1
