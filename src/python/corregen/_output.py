"""scikit-learn's set_output. Its own wrapper looks for the ids on X, which here is a list."""

from typing import Any, Self

from sklearn import get_config  # type: ignore

from corregen._numbers import Array

CONTAINERS = ("default", "pandas", "polars")


class OutputMixin:
    get_feature_names_out: Any
    _sklearn_output_config: dict[str, str]  # `clone` copies it by this name

    def set_output(self, *, transform: str | None = None) -> Self:
        """Makes `transform` return a "pandas" frame with the samples' ids, or a "polars" one."""
        if transform is None:
            return self
        if transform not in CONTAINERS:
            raise ValueError(f"transform must be one of {', '.join(CONTAINERS)}, not {transform!r}")
        self._sklearn_output_config = {"transform": transform}
        return self

    def _as_output(self, values: Array, index: Any) -> Any:
        chosen = getattr(self, "_sklearn_output_config", {})
        container = chosen.get("transform", get_config()["transform_output"])
        if container == "pandas":
            import pandas

            return pandas.DataFrame(values, index, self.get_feature_names_out())
        if container == "polars":
            import polars  # type: ignore

            return polars.DataFrame(values, list(self.get_feature_names_out()), orient="row")
        return values
