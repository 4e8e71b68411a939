"""What every classifier adds to scikit-learn's mixin."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin

from .labels import encode_labels, require_label_count
from .targets import read_sample_weight


class Classifier(ClassifierMixin):
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Weighted accuracy, for labels in any form that `fit` takes."""
        predicted, (present, codes) = self.predict(X), encode_labels(y)
        require_label_count(len(predicted), len(codes))
        given, fitted = present.tolist()[0], self.classes_.tolist()[0]
        if isinstance(given, str) != isinstance(fitted, str):
            raise ValueError(
                f"y holds labels such as {given!r}, but the classes are like {fitted!r}."
            )
        weights = read_sample_weight(sample_weight, len(codes))
        return float(np.average(predicted == present.take(codes), weights=weights))
