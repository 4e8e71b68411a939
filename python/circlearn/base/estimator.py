"""The bases of all estimators. Fitted state is replaced whole, and saved with a format number."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, Concatenate

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from .labels import encode_labels, require_label_count
from .targets import read_sample_weight

FORMAT = 2
_FORMAT_KEY = "_circlearn_format"


def public[Public: Callable[..., Any]](definition: Public) -> Public:
    """Make pickles name `circlearn.<name>`, so that private modules are free to move."""
    definition.__module__ = "circlearn"
    return definition


class Estimator(BaseEstimator):
    """Fitted state must be NumPy arrays and builtins, in attributes that end in an underscore."""

    def __getstate__(self) -> dict[str, Any]:
        # The format number replaces scikit-learn's version stamp: no state here depends on that.
        return {**self.__dict__, _FORMAT_KEY: FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        saved_format = state.pop(_FORMAT_KEY, None)
        if not isinstance(saved_format, int) or not 1 <= saved_format <= FORMAT:
            is_newer = isinstance(saved_format, int) and saved_format > FORMAT
            raise ValueError(
                f"This {type(self).__name__} was saved in format {saved_format}, and this "
                f"circlearn reads formats 1 to {FORMAT}. "
                + ("Upgrade circlearn to open it." if is_newer else "The file is damaged.")
            )
        self.__dict__.update(state)
        for old_format in range(saved_format, FORMAT):
            self._migrate(old_format)

    def _migrate(self, old_format: int) -> None:
        """Bring the attributes, fitted or not, from `old_format` to the next. Extend with super().

        A parameter that did not exist yet takes its default, so that the model can be cloned.
        """
        for name, parameter in inspect.signature(type(self)).parameters.items():
            self.__dict__.setdefault(name, parameter.default)


class Classifier(ClassifierMixin):
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Weighted accuracy, for labels in any form that `fit` takes.

        Parameters
        ----------
        X : array or data frame
            Rows as in `predict`.
        y : array of shape (n_samples,)
            The true labels.
        sample_weight : array of shape (n_samples,), optional
            Each row's weight in the mean.

        Returns
        -------
        float
            From 0 to 1.
        """
        predicted, (present, codes) = self.predict(X), encode_labels(y)
        require_label_count(len(predicted), len(codes))
        given, fitted = present.tolist()[0], self.classes_.tolist()[0]
        if isinstance(given, str) != isinstance(fitted, str):
            raise ValueError(
                f"y holds labels such as {given!r}, but the classes are like {fitted!r}."
            )
        weights = read_sample_weight(sample_weight, len(codes))
        return float(np.average(predicted == present.take(codes), weights=weights))


def all_or_nothing[Model: Estimator, **Arguments](
    fit: Callable[Concatenate[Model, Arguments], Model],
) -> Callable[Concatenate[Model, Arguments], Model]:
    """Start `fit` with no fitted attributes, and put the earlier ones back if it fails."""

    @functools.wraps(fit)
    def guarded(self: Model, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Model:
        earlier = self.__dict__
        try:
            self.__dict__ = {key: value for key, value in earlier.items() if not key.endswith("_")}
            return fit(self, *args, **kwargs)
        except BaseException:
            self.__dict__ = earlier
            raise

    return guarded
