"""The base of the classifiers that take a table and `periods`."""

from typing import Any

from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ..base import Estimator, Targets, count_threads, read_targets
from .reading import fit_columns, read_columns
from .table import Table


class TabularClassifier(ClassifierMixin, Estimator):
    periods: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _read_training(
        self, X: Any, y: Any, sample_weight: Any = None, *, centre: bool = False
    ) -> tuple[Table, Targets]:
        targets = read_targets(y, sample_weight, getattr(self, "class_weight", None))
        self.columns_, table = fit_columns(
            X,
            self.periods,
            getattr(self, "scale", None),
            targets.sample_weight * (targets.weights > 0),
            centre=centre,
            threads=count_threads(getattr(self, "n_jobs", None)),
        )
        validate_data(self, X, skip_check_array=True)
        self.classes_, self.class_weight_ = targets.classes, targets.class_weight
        return table, targets

    def _read(self, X: Any) -> Table:
        check_is_fitted(self)
        validate_data(self, X, skip_check_array=True, reset=False)
        return read_columns(self.columns_, X, count_threads(getattr(self, "n_jobs", None)))
