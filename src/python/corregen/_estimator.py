"""The fit and its model as a scikit-learn estimator."""

import copy
from ctypes import byref
from dataclasses import replace
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import base  # type: ignore
from sklearn.utils.validation import check_is_fitted  # type: ignore

from corregen._abi import Results, c_strings, decode, library
from corregen._assignment import Assignment
from corregen._buffers import PairBuffers, RowBuffers
from corregen._calls import Call
from corregen._errors import check, listener
from corregen._graph import GraphBuffers
from corregen._handles import FilePath, Model
from corregen._markers import find_markers, marker_table
from corregen._numbers import Array
from corregen._output import OutputMixin
from corregen._page import Clusters, run_of, write_page
from corregen._report import Report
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
    or a MuData. Views with ids are joined by them. `batch` is always a value for each sample, or
    the name of a column of `obs`.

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
    label_names_, levels_, settings_, feature_names_in_, n_features_in_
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
        batch: Any = None,
        like: "CorreGen | None" = None,
        scorer: Scorer | None = None,
    ) -> Self:
        """With `like`, numbers the clusters as that fitted model does. `y` is ignored."""
        own = {"clusters": self._cluster_count(), "seed": seed_of(self.random_state)}
        settings = Settings(own | self._machine() | self._settings, self.preset)
        samples = Samples(X, batch=batch)
        earlier = None if like is None else like._labels_in_order(X, samples)
        with listener() as heard:
            check(library.corregen_review_system(heard))

        call, pairs = Call(), PairBuffers(samples.join, samples.view_names, samples.batches)
        rows, graph = RowBuffers(samples.rows), GraphBuffers(samples)
        attach_scorer(scorer, samples, settings, call)
        results = pairs.results(call, **rows.fields(call), **graph.fields())

        def fit() -> Model:
            return Model(
                library.corregen_fit_data, samples.data(), 0, settings, None, byref(results)
            )

        model = call.run_watched(settings, self.verbose, fit)
        model.store_names(samples.tables)
        if earlier is not None:
            _renumber(model, earlier, rows.labels)
        self._markers = find_markers(
            model, samples, rows.labels, pairs.arrays["finding"], self._machine()
        )
        self.markers_ = marker_table(samples, self._markers)
        samples.review(model.describe().settings, results, model)
        samples.review_batches(results, model)

        self._adopt(model)
        self.labels_ = rows.labels
        self.confidence_ = rows.confidence
        self.embedding_ = rows.embedding
        self.distances_ = graph.distances()
        self.report_ = pairs.report(run_of("fit", samples, model.describe().settings))
        self.match_probability_ = self.report_.match_probability
        self.partner_ = self.report_.partner
        self.finding_ = self.report_.finding
        return self

    def fit_predict(self, X: Views, y: object = None, **fit_params: Any) -> NDArray[np.int32]:
        return self.fit(X, **fit_params).labels_

    def fit_transform(self, X: Views, y: object = None, **fit_params: Any) -> Any:
        self.fit(X, **fit_params)
        return self._as_output(self.embedding_, self.report_.index)

    def predict(self, X: Views, *, batch: Any = None) -> NDArray[np.int32]:
        """Each sample's cluster. It depends on other samples only within a batch that is new."""
        return self._labels(self._samples(X, batch))

    def assign(self, X: Views, *, batch: Any = None) -> Assignment:
        """Each sample's cluster and label, how sure those are, and whether it is unfamiliar."""
        samples = self._samples(X, batch)
        types = {
            "cluster": "i4",
            "confidence": "f4",
            "unfamiliar": "?",
            "label": "i4",
            "label_probability": "f4",
        }
        arrays = {key: np.empty(samples.rows, kind) for key, kind in types.items()}
        self._apply(samples, Results(**arrays), Call())
        names = np.array([*getattr(self, "label_names_", ()), None], object)
        return Assignment(**arrays | {"label": names[arrays["label"]]}, index=samples.index)

    def keep_labels(self, X: Views, labels: Any, *, batch: Any = None) -> Self:
        """Teaches `assign` to give labels, which are read as a batch is. The clusters stay."""
        samples = self._samples(X, batch)
        classes = samples.classes(labels, X, "labels")
        model, settings = copy.copy(self._model), Settings(self._machine())

        def learn() -> None:
            given = (classes.of_sample.ctypes.data, c_strings(classes.names), len(classes.names))
            check(library.corregen_model_keep_labels(model, samples.data(), *given, settings))

        Call().run_watched(settings, self.verbose, learn)
        self._adopt(model)
        return self

    def transform(self, X: Views, *, batch: Any = None) -> Any:
        """Each sample's place in the space that was clustered."""
        samples = self._samples(X, batch)
        embedding = np.empty((samples.rows, self._n_features_out), np.float32)
        results = Results(embedding=embedding, embedding_capacity=embedding.size)
        self._apply(samples, results, Call())
        return self._as_output(embedding, samples.index)

    def audit(self, X: Views, *, batch: Any = None, scorer: Scorer | None = None) -> Report:
        """Judges the pairs of new samples."""
        samples = self._samples(X, batch)
        call, pairs = Call(), PairBuffers(samples.join, samples.view_names, samples.batches)
        self._apply(samples, pairs.results(call), call, scorer)
        return pairs.report(run_of("predict", samples, self._model.describe().settings))

    def to_html(self, path: FilePath, *, samples: Any = None, pictures: str | None = None) -> None:
        """Writes the tool's report on the fit. The parameters are those of `Report.to_html`."""
        check_is_fitted(self, "report_")
        markers = getattr(self, "_markers", None) if hasattr(self, "markers_") else None
        clusters = Clusters(self._model, self.labels_, self.confidence_, self.embedding_, markers)
        write_page(
            path,
            self.report_,
            [(self.report_.index, len(self.labels_), samples)],
            pictures,
            clusters,
        )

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
        self.label_names_ = [decode(name) for name in info.label_names[: info.label_count]]
        self.view_weights_ = _copy(info.view_weights, info.views)
        self.settings_ = read_settings(info.settings)
        columns = info.columns[: info.views]
        self.n_features_in_: int = sum(columns)
        self.feature_names_in_ = [_feature_names(model, *view) for view in enumerate(columns)]

    def _samples(self, views: Views, batch: Any) -> Samples:
        check_is_fitted(self)
        return Samples(views, self._model, batch)

    def _labels(self, samples: Samples) -> NDArray[np.int32]:
        labels = np.empty(samples.rows, np.int32)
        self._apply(samples, Results(cluster=labels), Call())
        return labels

    def _labels_in_order(self, views: Views, other: Samples) -> NDArray[np.int32]:
        """This model may have another view 0, which orders the samples differently."""
        samples, index = self._samples(views, None), other.index
        if other.batches and self._model.describe().batches:
            places = (
                slice(None)
                if index is None or index.equals(samples.index)
                else index.get_indexer(samples.index)
            )
            samples.batches = replace(other.batches, of_sample=other.batches.of_sample[places])
        labels = self._labels(samples)
        if index is not None and not index.equals(samples.index):
            labels = labels[samples.index.get_indexer(index)]
        return labels

    def _apply(
        self, samples: Samples, results: Results, call: Call, scorer: Scorer | None = None
    ) -> None:
        model, settings = self._model, Settings(self._machine())
        attach_scorer(scorer, samples, settings, call)
        states = np.zeros(len(samples.batches.names) if samples.batches else 0, np.int32)
        results.batch_state = results.batch_state or states.ctypes.data

        def predict() -> None:
            check(library.corregen_model_predict(model, samples.data(), settings, byref(results)))

        call.run_watched(settings, self.verbose, predict)
        samples.review(model.describe().settings, results)
        samples.review_batches(results, model)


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
    return np.array([decode(name) for name in names[:count]], object)
