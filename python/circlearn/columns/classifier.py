"""The bases of the estimators that take a table and `periods`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted, validate_data

from ..base import Classifier, Estimator, Floats, Targets, count_threads, read_targets
from ..base.labels import require_label_count
from ..base.names import compare_columns
from .cells import Cells, open_table
from .reading import fit_cells, read_cells, require_rows
from .records import open_later
from .table import State, Table, from_format_1

# A smaller table is read in about the time that a thread takes to start and stop.
_FEW_CELLS = 100_000


class TabularEstimator(Estimator):
    """Uses `periods` and, where the estimator has them, `scale` and `n_jobs`."""

    periods: Any
    columns_: State
    _takes_codes = False  # whether categories are read as codes, or as one-hot columns
    _keeps_gaps = False  # whether a missing number is read as NaN, or as the training mean

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _migrate(self, old_format: int) -> None:
        super()._migrate(old_format)
        if old_format == 1 and hasattr(self, "columns_"):
            self.columns_ = from_format_1(dict(self.columns_))

    def _learn_columns(
        self, X: Any, cells: Cells, weights: Floats, centre: bool = False, stream: bool = False
    ) -> Table:
        if cells.names is None:
            self.n_features_in_ = cells.width
        else:
            validate_data(self, X, skip_check_array=True)
        count_threads(getattr(self, "n_jobs", None))  # refuses a bad value, however small X is
        scale, threads = getattr(self, "scale", None), self._threads_for(cells.rows * cells.width)
        self.columns_, table = fit_cells(
            cells,
            self.periods,
            scale,
            weights,
            centre,
            threads,
            stream=stream,
            codes=self._takes_codes,
            gaps=self._keeps_gaps,
        )
        return table

    def set_columns(self, columns: State) -> None:
        """The first step of any way of fitting that reads the table itself."""
        self.columns_, self.n_features_in_ = columns, len(columns["turns"])
        if (names := columns["names"]) and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, dtype=object)

    def _read_unlabelled(self, X: Any) -> Table:
        """Learn the columns, giving every row the same weight."""
        cells = open_table(X)
        return self._learn_columns(X, cells, np.ones(cells.rows))

    def read_table(self, X: Any) -> Table:
        """X as the model sees it: phases, scaled numbers and codes, by the rules of training."""
        # scikit-learn's checks take longer than reading a row, so they run only to complain.
        if not hasattr(self, "columns_"):
            check_is_fitted(self, "columns_")
        cells = open_later(X, self.columns_)
        if cells.names != self.columns_["names"] or cells.width != self.n_features_in_:
            compare_columns(self, X, cells.names, self.columns_["names"])
        require_rows(cells)
        return read_cells(self.columns_, cells, self._threads_for(cells.rows * cells.width))

    def _threads_for(self, cells: int) -> int:
        """The threads for one pass over this many cells."""
        return 1 if cells < _FEW_CELLS else count_threads(getattr(self, "n_jobs", None))


class TabularClassifier(Classifier, TabularEstimator):
    """Also uses `class_weight`, where the estimator has it."""

    def set_schema(self, columns: State, classes: NDArray[Any], class_weight: Floats) -> None:
        """`set_columns`, with the classes."""
        self.set_columns(columns)
        self.classes_, self.class_weight_ = classes, class_weight

    def _fixed_class_weight(self) -> Any:
        return getattr(self, "class_weight", None)

    def _read_training(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        centre: bool = False,
        cells: Cells | None = None,
    ) -> tuple[Table, Targets]:
        """Learn the columns and classes. `centre` is as in `fit_columns`; `cells` is X, opened."""
        cells = cells or open_table(X)
        targets = read_targets(y, sample_weight, self._fixed_class_weight())
        require_label_count(cells.rows, len(targets.labels))
        self.classes_, self.class_weight_ = targets.classes, targets.class_weight
        return self._learn_columns(X, cells, targets.kept_sample_weight(), centre), targets
