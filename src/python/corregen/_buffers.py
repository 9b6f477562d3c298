"""Where a call puts its results, and how they become a Report."""

from typing import Any

import numpy as np

from corregen import _abi
from corregen._abi import Results, TakeEmbedding
from corregen._calls import Call
from corregen._columns import Classes
from corregen._join import Join
from corregen._numbers import Array
from corregen._page import Run
from corregen._report import Batch, Report, Slip
from corregen._words import BATCH_STATES, WORDS


class PairBuffers:
    """The results about pairs and batches."""

    def __init__(self, joined: Join, view_names: list[Any], batches: Classes | None = None) -> None:
        self._joined, self._view_names, self._batches = joined, view_names, batches
        rows, views = pairs = joined.rows, len(view_names)
        self.arrays: dict[str, Array] = {
            "match_probability": np.empty(pairs, np.float32),
            "finding": np.empty(pairs, np.int32),
            "partner": np.empty(pairs, np.int64),
            "partner_probability": np.empty(pairs, np.float32),
            "best_partner": np.empty(pairs, np.int64),
            "unalignable": np.empty(pairs, np.float32),
            "cause": np.zeros(pairs, np.int32),
            "related": np.empty(pairs, np.int64),
            "change_group": np.empty(pairs, np.int64),
            "runner_up": np.empty(pairs, np.int64),
            "runner_up_probability": np.empty(pairs, np.float32),
            "at_fault": np.empty(rows, np.int32),
            "mismatch_rate": np.zeros(views),
            "mismatch_interval": np.zeros((views, 2)),
            "mismatch_rate_reliable": np.zeros(views, np.bool_),
            "link": np.zeros(views, np.int32),
            "similar_swap_recall": np.zeros(views),
        }
        count = len(batches.names) if batches else 0
        self._further: dict[str, Array] = {
            "present": np.ones(pairs, np.uint8),
            "batch_state": np.zeros(count, np.int32),
            "batch_mismatch_rate": np.zeros((count, views)),
            "batch_mismatch_interval": np.zeros((count, views, 2)),
        }
        self._slips: list[Slip] = []

    def results(self, call: Call, **further: Any) -> Results:
        take_slip = call.callback(_abi.TakeSlip, self._take_slip)
        return Results(**self.arrays, **self._further, take_slip=take_slip, **further)

    def _take_slip(self, address: int) -> None:
        slip = _abi.Slip.from_address(address)
        view = self._view_names[slip.view]
        self._slips.append(Slip(slip.first_row, slip.last_row, slip.offset, view))

    def _batch_list(self) -> list[Batch]:
        if not self._batches:
            return []
        names, own = self._batches.names, self._further
        rows = np.bincount(self._batches.of_sample + 1, minlength=len(names) + 1)[1:].tolist()
        states = [BATCH_STATES[state] for state in own["batch_state"]]
        return list(
            map(
                Batch,
                names,
                rows,
                states,
                own["batch_mismatch_rate"],
                own["batch_mismatch_interval"],
            )
        )

    def fields(self, run: Run) -> dict[str, Any]:
        run.arrays, run.batches = self._further, self._batches
        worded = {key: np.array([*words, ""])[self.arrays[key]] for key, words in WORDS.items()}
        return (
            self.arrays
            | worded
            | {
                "slips": self._slips,
                "batches": self._batch_list(),
                "index": self._joined.index,
                "view_names": self._view_names,
                "_sources": self._joined.sources,
                "_run": run,
            }
        )

    def report(self, run: Run) -> Report:
        return Report(**self.fields(run))


class RowBuffers:
    """The results about samples. The embedding's width is not known before."""

    def __init__(self, rows: int) -> None:
        self.labels = np.empty(rows, np.int32)
        self.confidence = np.empty(rows, np.float32)
        self.embedding = np.empty((rows, 0), np.float32)

    def fields(self, call: Call) -> dict[str, Any]:
        return {
            "cluster": self.labels,
            "confidence": self.confidence,
            "take_embedding": call.callback(TakeEmbedding, self._take_embedding),
        }

    def _take_embedding(self, first_row: int, rows: int, columns: int, values: Any) -> None:
        if first_row == 0:
            self.embedding = np.empty((len(self.labels), columns), np.float32)
        self.embedding[first_row : first_row + rows] = np.ctypeslib.as_array(
            values, (rows, columns)
        )
