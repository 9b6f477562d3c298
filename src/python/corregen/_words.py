"""The library's enumerations as words."""

from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corregen._abi import library


def _names(name_of: Any) -> list[str]:
    names = takewhile(lambda name: name is not None, map(name_of, count()))
    return [name.decode() for name in names]


FINDINGS = _names(library.corregen_finding_name)
CAUSES = _names(library.corregen_cause_name)
LINKS = _names(library.corregen_link_name)
BATCH_STATES = _names(library.corregen_batch_state_name)
WORDS = {"finding": FINDINGS, "cause": CAUSES, "link": LINKS}  # by the results' fields


def codes_of(words: NDArray[np.str_], known: list[str]) -> NDArray[np.int32]:
    """-1 for any other word."""
    return np.select([words == word for word in known], range(len(known)), -1).astype(np.int32)
