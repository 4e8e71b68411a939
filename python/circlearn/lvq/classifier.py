"""What all prototype classifiers share: the course of a fit, and scores from distances."""

import warnings
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .. import _core
from ..base import (
    Classifier,
    Estimator,
    Floats,
    Ints,
    Job,
    all_or_nothing,
    count_threads,
    read_targets,
    start_job,
)
from ..base.labels import require_classes, require_label_count
from ..series.arrays import (
    BATCH_VALUES,
    Numbers,
    as_doubles,
    in_double_precision,
    in_shared_batches,
)
from ..series.cases import Cases
from ..series.reading import read_like_training, read_training, unusable_values
from .axes import Space, find_axes, project
from .blas import one_blas_thread
from .holdout import fit_sharpness, hold_out
from .model import Learner, Task
from .recipe import MAX_MATRIX_SIDE, Recipe
from .records import Predictor, Samples, each_alone, per_double, unpack
from .scaling import Packing
from .shifts import Shifts
from .start import count_prototypes
from .subspace import most_axes


class PrototypeClassifier(ClassNamePrefixFeaturesOutMixin, Classifier, TransformerMixin, Estimator):
    predictor_: Predictor
    space_: Space
    _takes_series: ClassVar[bool] = False
    _scales: ClassVar[tuple[str | None, ...]] = ("auto", "standard", "sqrt", None)

    def _recipe(self) -> Recipe:
        raise NotImplementedError

    def _plan_features(self, cases: Cases) -> Packing:
        features = self.n_features_in_
        return Packing(features if self.complex_input_ else 0, np.arange(features, dtype=np.int32))

    def _training_rows(self, cases: Cases, weights: Floats, job: Job) -> Floats:
        """`_packed_rows`, after learning whatever that needs."""
        return self._packed_rows(cases, job)

    def _packed_rows(self, cases: Cases, job: Job) -> Floats:
        return as_doubles(in_double_precision(cases.values, self.complex_input_))

    def _batch_rows(self) -> int:
        return BATCH_VALUES // int(self.n_features_in_) + 1

    def _shifts(self) -> Shifts | None:
        return None

    @all_or_nothing
    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, X_val: Any = None, y_val: Any = None
    ) -> Self:
        """Learn the prototypes, and any relevances.

        Parameters
        ----------
        X : array, data frame or list
            Real or complex rows of shape (n_samples, n_features), or series for `FourierGMLVQ`.
        y : array of shape (n_samples,)
            The labels.
        sample_weight : array of shape (n_samples,), optional
            Counts as that many copies of each row.
        X_val, y_val : arrays, optional
            A validation set. It only adds its curves to `history_`.

        Returns
        -------
        self
            The fitted estimator.
        """
        recipe = self._recipe()
        cases, labels, weights, total_weight = self._read_examples(X, y, sample_weight)
        packing = self._plan_features(cases)
        pairs, places = packing.pairs, packing.places
        given = self._read_start() if recipe.init == "given" else None
        counts = count_prototypes(
            self.prototypes_per_class, self.classes_, labels, None if given is None else len(given)
        )
        axes = min(most_axes(len(counts), recipe.rank), len(places)) if packing.blocks else None
        recipe.check_size(len(places), pairs > 0, int(counts.sum()), axes or len(places))
        blas = one_blas_thread() if packing.blocks else nullcontext()
        with blas, start_job(self.n_jobs, self.verbose, type(self).__name__) as job:
            quiet = Job(job.threads)
            samples = Samples(self._training_rows(cases, weights, quiet), labels, weights)
            start = None if given is None else self._packed_rows(given, quiet)
            validation = self._read_validation(X_val, y_val, quiet)
            if packing.shifts:
                samples, validation, start = packing.shifts.align(
                    samples, validation, start, counts
                )
            task = Task(samples, total_weight, self.class_weight_, packing, counts, recipe, start)
            learner = Learner(task, quiet)
            try:
                penalty, unseen = hold_out(task, learner.scaling, quiet)
                model = learner.learn(recipe._replace(regularization=penalty), validation, job)
            except OverflowError:
                name, culprit = ("init", self.init) if X_val is None else ("X_val", X_val)
                error = unusable_values(self._read(culprit).values)
                raise ValueError(f"In {name}: {error}") from None
            self.regularization_ = penalty
            self.sharpness_ = fit_sharpness(task, model, unseen, quiet)

        self.predictor_, offsets, divisor, omega, self.history_, converged = model
        center, prototypes = self.predictor_["center"], offsets / per_double(divisor, pairs)
        self.space_ = Space(
            metric=recipe.metric, pairs=pairs * self.complex_input_, prototypes=prototypes
        )
        self.prototypes_ = unpack(center + offsets, pairs)[:, places]
        self.prototype_labels_ = np.repeat(self.classes_, counts)
        self.center_, self.scale_ = unpack(center, pairs)[places], divisor[places]
        omega = omega[places] if omega.ndim == 1 else omega[:, places].transpose(0, 2, 1)
        self.omega_ = omega[0] if recipe.metric == "full" else omega
        self.n_iter_ = len(self.history_["cost"]) - 1
        self.stop_reason_ = "converged" if converged else "max_iter"
        return self

    def _read_examples(
        self, X: Any, y: Any, sample_weight: Any
    ) -> tuple[Cases, Ints, Floats, float]:
        """The rows that have weight, their labels, their shares of the weight, and its total."""
        cases = read_training(self, X, series=self._takes_series)
        if getattr(getattr(y, "dtype", None), "kind", "") == "c":
            raise ValueError("Complex data not supported as labels: only X may be complex.")
        self.classes_, labels, _, self.class_weight_, weights = read_targets(
            y, sample_weight, self.class_weight
        )
        require_label_count(len(cases), len(labels))
        if not weights.all():
            kept = weights > 0
            cases, labels, weights = cases[kept], labels[kept], weights[kept]
        heaviest = float(weights.max())
        weights = weights / heaviest
        return cases, labels, weights / weights.sum(), float(weights.sum()) * heaviest

    def _read_start(self) -> Cases:
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*feature names")
                cases = self._read(self.init)
            if not np.isfinite(cases.values).all():
                raise unusable_values(cases.values)
        except ValueError as error:
            raise ValueError(
                f"init must hold prototypes that are like rows of X. {error}"
            ) from None
        return cases

    def _read_validation(self, X: Any, y: Any, job: Job) -> Samples | None:
        if X is None and y is None:
            return None
        if X is None or y is None:
            raise ValueError("Pass both X_val and y_val, or neither.")
        cases, labels = self._read(X), require_classes("y_val", y, self.classes_)
        require_label_count(len(cases), len(labels), "X_val and y_val")
        with np.errstate(over="ignore", invalid="ignore"):
            rows = self._packed_rows(cases, job)
        return Samples(rows, labels, np.full(len(rows), 1 / len(rows)))

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of the nearest prototype.

        Parameters
        ----------
        X : array, data frame or list
            Rows or series like those of training.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels from `classes_`.
        """
        cases = self._read(X)
        labels = self._measure((self._shifts() or _core.lvq).nearest_classes, cases)
        if labels.min() < 0:
            raise unusable_values(cases.values)
        return np.asarray(self.classes_[labels])

    def class_distances(self, X: Any) -> Floats:
        """The squared distance to each class's nearest prototype.

        Parameters
        ----------
        X : array, data frame or list
            Rows or series like those of training.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        return self._distances(X, (self._shifts() or _core.lvq).class_distances)

    def prototype_distances(self, X: Any) -> Floats:
        """The squared distance to each prototype.

        Parameters
        ----------
        X : array, data frame or list
            Rows or series like those of training.

        Returns
        -------
        ndarray of shape (n_samples, n_prototypes)
            In the order of `prototypes_`.
        """
        measure = (self._shifts() or _core.lvq).class_distances
        return self._distances(X, lambda model, *rest: measure(each_alone(model), *rest))

    def _distances(self, X: Any, measure: Callable[[Predictor, Floats, Job], Floats]) -> Floats:
        cases = self._read(X)
        distances = self._measure(measure, cases)
        if np.isnan(distances[:, 0].min()):
            raise unusable_values(cases.values)
        return distances

    def decision_function(self, X: Any) -> Floats:
        """Score each class by (d′ − d) / (d′ + d).

        Here d is the distance to the class, and d′ that to the nearest other.

        Parameters
        ----------
        X : array, data frame or list
            Rows or series like those of training.

        Returns
        -------
        ndarray of shape (n_samples,) for two classes, else (n_samples, n_classes)
            In [−1, 1], and positive for the predicted class only. With two classes, the score of
            `classes_[1]`.
        """
        scores = _core.lvq.margins(self.class_distances(X), self._job())
        return scores[:, 1] if scores.shape[1] == 2 else scores

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class.

        It is proportional to d^−γ, where d is from `class_distances` and γ is `sharpness_`.

        Parameters
        ----------
        X : array, data frame or list
            Rows or series like those of training.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        return _core.lvq.probabilities(self.class_distances(X), self.sharpness_, self._job())

    def transform(self, X: Any) -> Numbers:
        """Map the rows to the discriminative space.

        With one relevance matrix, squared Euclidean distances there are the model's distances.
        Local matrices are averaged. Without relevances the axes are the prototypes' principal axes.

        Parameters
        ----------
        X : array, data frame or list
            Rows or series like those of training.

        Returns
        -------
        ndarray of shape (n_samples, n_axes)
            Coordinates, the most relevant first; real for real X.
        """
        return self.project(X)

    def project(self, X: Any) -> Numbers:
        """`transform` as an array, whatever `set_output` asks for."""
        cases = self._read(X)
        try:
            return self._measure(self._coordinates, cases)
        except OverflowError:
            raise unusable_values(cases.values) from None

    def transform_prototypes(self) -> Numbers:
        """The prototypes in the space of `transform`.

        Returns
        -------
        ndarray of shape (n_prototypes, n_axes)
            In the order of `prototypes_`.
        """
        check_is_fitted(self, "input_shape_")
        return project(self.space_["prototypes"], self._axes(), self.space_["pairs"], None, Job(1))

    @property
    def relevance_matrix_(self) -> Numbers:
        """Λ = ΩᴴΩ on the scaled features: Hermitian with trace 1, one per prototype if local."""
        check_is_fitted(self, "input_shape_")
        if (side := len(self.scale_)) > MAX_MATRIX_SIDE:
            raise ValueError(
                f"The matrix would have {side:,} rows; the limit is {MAX_MATRIX_SIDE:,}. "
                "relevances_ is its diagonal, and omega_ its root."
            )
        if self.omega_.ndim == 1:
            return np.diag(self.omega_**2)
        product = self.omega_.conj().swapaxes(-1, -2) @ self.omega_
        return np.asarray((product + product.conj().swapaxes(-1, -2)) / 2)

    @property
    def relevances_(self) -> Floats:
        """The diagonal of `relevance_matrix_`."""
        check_is_fitted(self, "input_shape_")
        squares = np.abs(self.omega_) ** 2
        return np.asarray(squares if squares.ndim == 1 else squares.sum(axis=-2))

    @property
    def _n_features_out(self) -> int:
        return int(self.transform_prototypes().shape[1])

    def _coordinates(self, predictor: Predictor, rows: Floats, job: Job) -> Numbers:
        if shifts := self._shifts():
            rows = shifts.move(rows, *shifts.best_moves(predictor, rows, job))
        scaling = predictor["center"], predictor["factor"]
        return project(rows, self._axes(), self.space_["pairs"], scaling, job)

    def _axes(self) -> Numbers:
        if "axes" not in self.space_:
            self.space_["axes"] = find_axes(self.space_, self.predictor_["projection"])
        return self.space_["axes"]

    def _read(self, X: Any) -> Cases:
        return read_like_training(self, X, series=self._takes_series)

    def _job(self) -> Job:
        return Job(count_threads(self.n_jobs))

    def _measure(
        self, measure: Callable[[Predictor, Floats, Job], Numbers], cases: Cases
    ) -> Numbers:
        job, array = self._job(), cases.values
        if not (self._takes_series or self.complex_input_) and array.dtype == np.float64:
            return measure(self.predictor_, array, job)
        return in_shared_batches(
            lambda batch, part: measure(self.predictor_, self._packed_rows(batch, part), part),
            cases,
            self._batch_rows(),
            job,
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = tags.input_tags.allow_nan = self._takes_series
        return tags

    def _migrate(self, old_format: int) -> None:
        super()._migrate(old_format)
        if old_format == 1 and hasattr(self, "input_shape_"):
            self.regularization_ = getattr(self, "regularization", 0.0)
