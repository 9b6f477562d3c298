"""CorreGen's E-step as a loss for a PyTorch model with two towers."""

import math
from collections import deque
from ctypes import byref
from typing import Any, TypeVar, cast

import torch
from torch import Tensor
from torch.nn.functional import normalize

from corregen._abi import ACROSS_VIEWS, WITHIN_VIEW, library
from corregen._errors import check
from corregen._handles import Objective
from corregen._numbers import Array, as_matrix
from corregen._settings import Settings, read_settings

__all__ = ["CorreGenLoss"]

RECENT_CALLS = 256  # that one backward pass may span
REG_OF_SPREAD = 0.4  # of the cosines

Function = TypeVar("Function")


def _not_compiled(function: Function) -> Function:
    """PyTorch 1 has no compiler."""
    disable = getattr(getattr(torch, "compiler", None), "disable", None)
    return cast(Function, disable(function)) if disable else function


class CorreGenLoss(torch.nn.Module):  # type: ignore[misc]
    """InfoNCE whose target is the posterior Q of who belongs with whom, not the given pairs.

    The library infers Q, without a gradient. For S = cos(queries, keys) / temperature, N x M,

        loss = -mean(Q * log(N * exp(S) / sum(exp(S))))

    The gradient reaches both the queries and the keys.

    Parameters
    ----------
    temperature : float, or a tensor or parameter to learn it
    warmup_steps : int
        The first calls in training mode trust the given pairs: untrained towers know no better.
    within_view : bool
        The queries and the keys are two encodings of one view, which adds the identity to Q.
    **settings
        The library's settings of the E-step, such as `rho`, `sinkhorn_reg` or `pair_share`, and
        `softmax="row"` to normalise each row as InfoNCE does.
    """

    def __init__(
        self,
        temperature: float | Tensor = 0.1,
        *,
        warmup_steps: int = 100,
        within_view: bool = False,
        **settings: Any,
    ) -> None:
        super().__init__()
        if not temperature > 0:
            raise ValueError(f"the temperature must be above 0, not {temperature}")
        self.temperature = temperature
        self.warmup_steps = warmup_steps
        self.within_view = within_view
        # One thread, because PyTorch's idle ones would spin against any more.
        self.settings = {"threads": 1} | settings
        values = read_settings(Settings(self.settings))
        self._by_row, self._usual_reg = values["softmax"] == "row", float(values["sinkhorn_reg"])
        self.register_buffer("steps", torch.tensor(0))
        self._recent: deque[tuple[Tensor, bool]] = deque(maxlen=RECENT_CALLS)

    def forward(
        self,
        queries: Tensor,
        keys: Tensor,
        query_weights: Tensor | None = None,
        key_weights: Tensor | None = None,
        *,
        posterior: Tensor | None = None,
    ) -> Tensor:
        """Row i of `queries` and of `keys` is a given pair. A `posterior` replaces the E-step."""
        _check_shapes(queries, keys)
        warming_up = self._count_step(queries, keys)
        if posterior is None and warming_up:
            posterior = torch.eye(len(queries), len(keys), device=queries.device)
        elif posterior is None:
            posterior = self.posterior(queries, keys, query_weights, key_weights)

        logits = normalize(queries) @ normalize(keys).T / self.temperature
        logits = logits.to(torch.promote_types(logits.dtype, torch.float32))
        if self._by_row:
            log_probability = logits.log_softmax(dim=1)
        else:
            log_probability = logits - logits.logsumexp(dim=(0, 1)) + math.log(len(queries))
        return -(posterior * log_probability).mean()

    @_not_compiled
    def _count_step(self, queries: Tensor, keys: Tensor) -> bool:
        """Says whether the call belongs to the warm-up.

        Activation checkpointing repeats a call during the backward pass. That is no new step, and
        it gets the answer of the recent call that it is most like.
        """
        steps = int(self.steps)
        repeats = _is_in_backward()
        warming_up = steps < self.warmup_steps
        if self.training and not repeats:
            self.steps += 1
        if not self.training or abs(steps - self.warmup_steps) > RECENT_CALLS:
            return warming_up
        mark = torch.cat([queries[0], keys[0]]).detach().float().cpu()
        if not repeats:
            self._recent.appendleft((mark, warming_up))
            return warming_up
        alike = (call for call in self._recent if call[0].shape == mark.shape)
        return min(alike, key=lambda call: float(call[0].dist(mark)), default=(mark, warming_up))[1]

    @_not_compiled
    def posterior(
        self,
        queries: Tensor,
        keys: Tensor,
        query_weights: Tensor | None = None,
        key_weights: Tensor | None = None,
    ) -> Tensor:
        """Q, N x M, on the queries' device. The weights are the marginals, on any scale."""
        _check_shapes(queries, keys)
        if not (queries.isfinite().all() and keys.isfinite().all()):
            # The loss is then NaN, as InfoNCE's would be, and a GradScaler skips the step.
            return torch.full((len(queries), len(keys)), math.nan, device=queries.device)
        weights = [_weights(query_weights, len(queries)), _weights(key_weights, len(keys))]
        if "sinkhorn_reg" in self.settings or self.temperature >= 2 * self._usual_reg:
            return self._transport(queries, keys, weights, self.settings)
        # A soft plan would draw all rows of so sharp a model together, and a sharp plan would
        # teach it its own errors. So the plan only says which given pairs are likelier than chance.
        cosines = normalize(queries.detach().float()) @ normalize(keys.detach().float()).T
        reg = max(REG_OF_SPREAD * float(cosines.std(unbiased=False)), 1e-4)
        plan = self._transport(queries, keys, weights, self.settings | {"sinkhorn_reg": reg})
        given = torch.eye(*plan.shape, device=plan.device)
        return given * (plan * len(keys) / 2).clamp(max=1)

    def _transport(
        self, queries: Tensor, keys: Tensor, weights: list[Array | None], values: dict[str, Any]
    ) -> Tensor:
        sides = [as_matrix(_floats(side)) for side in (queries, keys)]
        size = (max(len(queries), len(keys)), queries.shape[1])
        objective = Objective(library.corregen_objective_create, Settings(values), *size, None)
        q = torch.empty(len(queries), len(keys), dtype=torch.float32, device="cpu")
        check(
            library.corregen_objective_posterior(
                objective,
                WITHIN_VIEW if self.within_view else ACROSS_VIEWS,
                *map(byref, sides),
                *(None if side is None else side.ctypes.data for side in weights),
                q.data_ptr(),
            )
        )
        return q.to(queries.device)


def _is_in_backward() -> bool:
    """The engine takes a callback only then. PyTorch 1 has no other way to ask."""
    try:
        torch.autograd.Variable._execution_engine.queue_callback(lambda: None)
    except RuntimeError:
        return False
    return True


def _check_shapes(queries: Tensor, keys: Tensor) -> None:
    if queries.ndim != 2 or keys.ndim != 2 or queries.shape[1] != keys.shape[1]:
        raise ValueError(
            "the queries and the keys must be N x D and M x D, "
            f"not {tuple(queries.shape)} and {tuple(keys.shape)}"
        )


def _floats(tensor: Tensor) -> Array:
    array: Array = tensor.detach().to("cpu", torch.float32).contiguous().numpy()
    return array


def _weights(weights: Tensor | None, count: int) -> Array | None:
    if weights is None:
        return None
    array = _floats(torch.as_tensor(weights))
    if array.shape != (count,):
        raise ValueError(f"{count} weights are needed, not an array of the shape {array.shape}")
    return array
