"""Frames with categories and gaps, prepared for the peers that cannot take them as they are."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from .tables import Frames

BOOSTING_LEVELS = 255  # the most that HistGradientBoosting takes
ONE_HOT_LEVELS = 50


def for_boosting(frames: Frames) -> Frames:
    """With the rarest levels of a category made gaps, where it has too many."""
    train, test = frames.X_train.copy(), frames.X_test.copy()
    for column in train.select_dtypes("category"):
        rarest = train[column].value_counts().index[BOOSTING_LEVELS:].tolist()
        for part in train, test:
            part[column] = part[column].cat.remove_categories(rarest)
    return frames._replace(X_train=train, X_test=test)


def _cos_sin(angles: Any, periods: list[float]) -> Any:
    radians = 2 * np.pi * np.asarray(angles, np.float64) / periods
    return np.nan_to_num(np.hstack([np.cos(radians), np.sin(radians)]))


def embedding(frames: Frames) -> Any:
    """A transformer to (cos, sin), one-hot and standardised columns, in which a gap is 0."""
    categories = list(frames.X_train.select_dtypes("category"))
    circle = FunctionTransformer(partial(_cos_sin, periods=list(frames.periods.values())))
    one_hot = OneHotEncoder(max_categories=ONE_HOT_LEVELS, handle_unknown="infrequent_if_exist")
    return make_column_transformer(
        (circle, list(frames.periods)),
        (one_hot, categories),
        remainder=make_pipeline(SimpleImputer(), StandardScaler()),
        sparse_threshold=0,
    )
