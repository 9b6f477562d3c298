"""The user's own evidence about pairs."""

from collections.abc import Callable
from ctypes import byref
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from corregen import _abi
from corregen._calls import Call
from corregen._errors import check
from corregen._numbers import Array
from corregen._samples import Samples

Scorer = Callable[[Any, NDArray[np.int64], NDArray[np.int64]], ArrayLike]
"""Gets a view's name, rows of view 0 and rows of that view, each counted as it was given."""


def attach_scorer(scorer: Scorer | None, samples: Samples, settings: object, call: Call) -> None:
    if scorer is None:
        return
    function = scorer

    def as_given(view: int, pointer: Any, count: int) -> Array:
        rows, sources = np.ctypeslib.as_array(pointer, (count,)), samples.join.sources[view]
        return np.array(rows if sources is None else sources[rows])

    def score(view: int, rows: Any, other_rows: Any, count: int, scores: Any) -> None:
        pairs = as_given(0, rows, count), as_given(view, other_rows, count)
        values = np.asarray(function(samples.view_names[view], *pairs), np.float32)
        if values.shape != (count,):
            raise ValueError(f"the scorer must give {count} scores, not an array of {values.shape}")
        np.ctypeslib.as_array(scores, (count,))[:] = values

    attached = _abi.Scorer(score=call.callback(_abi.Score, score))
    check(_abi.library.corregen_settings_score_with(settings, byref(attached)))
