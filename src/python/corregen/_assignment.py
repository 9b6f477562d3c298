"""What a model says about each new sample."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Assignment:
    cluster: NDArray[np.int32]
    confidence: NDArray[np.float32]
    unfamiliar: NDArray[np.bool_]
    """Unlike anything in the fit. Its confidence is then 0."""
    label: NDArray[np.object_]
    """As text, from a model that keeps labels; else None."""
    label_probability: NDArray[np.float32]
    index: Any
    """The samples' ids as a pandas Index, or None."""

    def to_frame(self) -> Any:
        """The tool's clusters.csv as a pandas frame."""
        import pandas

        return pandas.DataFrame(
            {key: value for key, value in vars(self).items() if key != "index"}, self.index
        )
