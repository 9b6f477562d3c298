"""The fit and its model as a scikit-learn estimator."""

import copy
from ctypes import byref
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import base  # type: ignore
from sklearn.utils.validation import check_is_fitted  # type: ignore

from corregen._abi import Results, TakeEmbedding, library
from corregen._calls import Call
from corregen._errors import check, listener
from corregen._graph import GraphBuffers
from corregen._handles import FilePath, Model
from corregen._markers import find_markers
from corregen._numbers import Array
from corregen._output import OutputMixin
from corregen._report import PairBuffers, Report
from corregen._samples import Samples
from corregen._scorer import Scorer, attach_scorer
from corregen._settings import KEYS, RandomState, Settings, machine_settings, read_settings, seed_of
from corregen._views import Views


class CorreGen(
    OutputMixin,
    base.ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    base.TransformerMixin,  # type: ignore[misc]
    base.ClusterMixin,  # type: ignore[misc]
    base.BaseEstimator,  # type: ignore[misc]
    auto_wrap_output_keys=None,  # type: ignore[call-arg]
):
    """Clusters samples seen in several views whose pairing is partly wrong.

    `X` is always the views: a list or dict of arrays, sparse matrices, tensors, frames or AnnData,
    or a MuData. Views with ids are joined by them.

    Parameters
    ----------
    n_clusters : int or "auto"
    preset : "auto", "compact" or "paper"
        "auto" chooses the settings from the data.
    random_state : int, RandomState, Generator or None
    n_jobs : int or None
        Threads; None takes all that the process may use.
    verbose : bool
        Shows a progress bar.
    **settings
        Any of the library's settings, such as `epochs=20` or `hidden=(512, 512)`.

    Attributes
    ----------
    labels_, confidence_, embedding_
        For each sample. One that is absent from every view has the label -1.
    match_probability_, partner_, finding_
        Rows x views, from `report_`, which has all that is known about the pairs.
    distances_
        The joint neighbour graph, as a sparse matrix. None for over 100,000 samples without ids.
    markers_
        A structured array of the features that set each cluster apart.
    n_clusters_, cluster_centers_, cluster_stability_, view_weights_, cluster_count_scores_
    levels_, settings_, feature_names_in_, n_features_in_
        These two lines come from the model, so `load` gives them too.
    """

    def __init__(
        self,
        n_clusters: int | Literal["auto"] = "auto",
        *,
        preset: str = "auto",
        random_state: RandomState = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
        **settings: Any,
    ) -> None:
        self.n_clusters = n_clusters
        self.preset = preset
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
        self._settings = settings

    # The settings are kept apart because one of them, `audit`, has the name of a method.
    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("_settings", ()):
            return self._settings[name]
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        if name in KEYS:
            self._settings = self._settings | {name: value}
        else:
            super().__setattr__(name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if keys := state.pop("_view_names", None):
            state["_model"].adopt_pickled_names(keys, state["feature_names_in_"])
        super().__setstate__(state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _more_tags(self) -> dict[str, Any]:
        """The same for scikit-learn before 1.6."""
        return {
            "X_types": ["2darray", "sparse"],
            "allow_nan": True,
            "preserves_dtype": [np.float32],
        }

    def get_feature_names_out(self, input_features: object = None) -> Any:
        """The embedding's columns have no names of the input in them, so it ignores those."""
        return super().get_feature_names_out()

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return dict(super().get_params(deep)) | self._settings

    def set_params(self, **params: Any) -> Self:
        settings = {key: params.pop(key) for key in [*KEYS, *self._settings] if key in params}
        super().set_params(**params)
        self._settings = self._settings | settings
        return self

    def fit(
        self,
        X: Views,
        y: object = None,
        *,
        like: "CorreGen | None" = None,
        scorer: Scorer | None = None,
    ) -> Self:
        """With `like`, numbers the clusters as that fitted model does. `y` is ignored."""
        own = {"clusters": self._cluster_count(), "seed": seed_of(self.random_state)}
        settings = Settings(own | self._machine() | self._settings, self.preset)
        samples = Samples(X)
        earlier = None if like is None else like._labels_in_order(X, samples.index)
        with listener() as heard:
            check(library.corregen_review_system(heard))

        call, pairs, rows = (
            Call(),
            PairBuffers(samples.join, samples.view_names),
            RowBuffers(samples.rows),
        )
        graph = GraphBuffers(samples)
        attach_scorer(scorer, samples, settings, call)
        results = pairs.results(call, **rows.fields(call), **graph.fields())

        def fit() -> Model:
            views = (samples.matrices, samples.views)
            return Model(library.corregen_fit, *views, 0, settings, None, byref(results))

        model = call.run_watched(settings, self.verbose, fit)
        model.store_names(samples.tables)
        if earlier is not None:
            _renumber(model, earlier, rows.labels)
        self.markers_ = find_markers(
            model, samples, rows.labels, pairs.arrays["finding"], self._machine()
        )

        self._adopt(model)
        self.labels_ = rows.labels
        self.confidence_ = rows.confidence
        self.embedding_ = rows.embedding
        self.distances_ = graph.distances()
        self.report_ = pairs.report()
        self.match_probability_ = self.report_.match_probability
        self.partner_ = self.report_.partner
        self.finding_ = self.report_.finding
        samples.review(model.describe().settings, results, model)
        return self

    def fit_predict(self, X: Views, y: object = None, **fit_params: Any) -> NDArray[np.int32]:
        return self.fit(X, **fit_params).labels_

    def fit_transform(self, X: Views, y: object = None, **fit_params: Any) -> Any:
        self.fit(X, **fit_params)
        return self._as_output(self.embedding_, self.report_.index)

    def predict(self, X: Views) -> NDArray[np.int32]:
        """Each sample's cluster, which never depends on the samples predicted with it."""
        return self._labels(self._samples(X))

    def transform(self, X: Views) -> Any:
        """Each sample's place in the space that was clustered."""
        samples = self._samples(X)
        embedding = np.empty((samples.rows, self._n_features_out), np.float32)
        results = Results(embedding=embedding, embedding_capacity=embedding.size)
        self._apply(samples, results, Call())
        return self._as_output(embedding, samples.index)

    def audit(self, X: Views, *, scorer: Scorer | None = None) -> Report:
        """Judges the pairs of new samples."""
        samples = self._samples(X)
        call, pairs = Call(), PairBuffers(samples.join, samples.view_names)
        self._apply(samples, pairs.results(call), call, scorer)
        return pairs.report()

    def cut(self, n_clusters: int) -> Self:
        """A copy with another cut of the tree, without a refit. It has no `markers_`."""
        check_is_fitted(self)
        if not isinstance(n_clusters, Integral) or not 0 < int(n_clusters) < 2**31:
            raise ValueError(f"n_clusters is a number from 1, not {n_clusters!r}")
        model = copy.copy(self._model)
        check(library.corregen_model_cut(model, int(n_clusters)))
        other = copy.copy(self).set_params(n_clusters=n_clusters)
        other._adopt(model)
        vars(other).pop("markers_", None)
        if hasattr(self, "embedding_"):
            rows, places = (
                RowBuffers(len(self.labels_)),
                np.ascontiguousarray(self.embedding_, "f4"),
            )
            results = Results(cluster=rows.labels, confidence=rows.confidence)
            given = (places.ctypes.data, len(places), byref(results))
            check(library.corregen_model_assign(model, *given))
            other.labels_, other.confidence_ = rows.labels, rows.confidence
        return other

    def save(self, path: FilePath) -> None:
        """Writes the model as the tool's model.corregen."""
        check_is_fitted(self)
        self._model.to_file(path)

    @classmethod
    def load(cls, path: FilePath, *, n_jobs: int | None = None, verbose: bool = False) -> Self:
        """Reads a model that `save`, the tool or a C host wrote."""
        estimator = cls(n_jobs=n_jobs, verbose=verbose)
        estimator._adopt(Model.from_file(path))
        seed = int(estimator.settings_["seed"])
        return estimator.set_params(n_clusters=estimator.n_clusters_, random_state=seed)

    def _cluster_count(self) -> int:
        if self.n_clusters == "auto":
            return 0
        if not isinstance(self.n_clusters, Integral) or self.n_clusters < 1:
            raise ValueError(f"n_clusters is a number from 1, or 'auto', not {self.n_clusters!r}")
        return int(self.n_clusters)

    def _machine(self) -> dict[str, Any]:
        return machine_settings(self.n_jobs, self._settings)

    def _adopt(self, model: Model) -> None:
        info = model.describe()
        self._model = model
        self._n_features_out = info.embedding_columns
        self.n_clusters_: int = info.clusters
        self.cluster_centers_ = _copy(info.centers, info.clusters, info.embedding_columns)
        self.cluster_stability_ = _copy(info.stability, info.clusters)
        self.cluster_count_scores_: dict[int, float] = {
            info.candidates[i]: info.candidate_scores[i] for i in range(info.candidate_count)
        }
        self.levels_: list[int] = info.levels[: info.level_count]
        self.view_weights_ = _copy(info.view_weights, info.views)
        self.settings_ = read_settings(info.settings)
        columns = info.columns[: info.views]
        self.n_features_in_: int = sum(columns)
        self.feature_names_in_ = [_feature_names(model, *view) for view in enumerate(columns)]

    def _samples(self, views: Views) -> Samples:
        check_is_fitted(self)
        return Samples(views, self._model)

    def _labels(self, samples: Samples) -> NDArray[np.int32]:
        labels = np.empty(samples.rows, np.int32)
        self._apply(samples, Results(cluster=labels), Call())
        return labels

    def _labels_in_order(self, views: Views, index: Any) -> NDArray[np.int32]:
        """This model may have another view 0, which orders the samples differently."""
        samples = self._samples(views)
        labels = self._labels(samples)
        if index is not None and not index.equals(samples.index):
            labels = labels[samples.index.get_indexer(index)]
        return labels

    def _apply(
        self, samples: Samples, results: Results, call: Call, scorer: Scorer | None = None
    ) -> None:
        model, settings = self._model, Settings(self._machine())
        attach_scorer(scorer, samples, settings, call)

        def predict() -> None:
            check(library.corregen_model_predict(model, samples.data(), settings, byref(results)))

        call.run_watched(settings, self.verbose, predict)
        samples.review(model.describe().settings, results)


class RowBuffers:
    """Where a fit puts its results about samples. The embedding's width is not known before."""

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
        self.embedding[first_row : first_row + rows] = _copy(values, rows, columns)


def _renumber(model: Model, earlier: Array, labels: Array) -> None:
    clusters = (earlier.ctypes.data, labels.ctypes.data, len(labels))
    check(library.corregen_model_renumber(model, *clusters))
    with listener() as heard:
        check(library.corregen_review_numbers(*clusters, heard, None))


def _copy(pointer: Any, *shape: int) -> Array:
    return np.array(np.ctypeslib.as_array(pointer, shape))


def _feature_names(model: Model, view: int, count: int) -> Array | None:
    if not (names := library.corregen_model_feature_names(model, view)):
        return None
    return np.array([name.decode(errors="surrogateescape") for name in names[:count]], object)
