"""The self-tuning models' peers with their defaults, and the losses that all are judged by."""

from typing import Any

import catboost
import lightgbm
import numpy as np
import pandas as pd

from circlearn import DirectionalClassifier, DirectionalRegressor
from circlearn.base import count_threads

from .tables import Frames


def has_classes(frames: Frames) -> bool:
    return frames.y_train.dtype.kind != "f"


def ours(frames: Frames, **options: Any) -> Any:
    model = DirectionalClassifier if has_classes(frames) else DirectionalRegressor
    return model(frames.periods, **options)


def light(frames: Frames, **options: Any) -> Any:
    model = lightgbm.LGBMClassifier if has_classes(frames) else lightgbm.LGBMRegressor
    return model(verbose=-1, n_jobs=count_threads(None), **options)


def for_cat(X: pd.DataFrame) -> pd.DataFrame:
    """CatBoost takes no gaps among categories, so it gets their codes."""
    return X.assign(**{name: X[name].cat.codes for name in X.select_dtypes("category")})


def cat(frames: Frames, **options: Any) -> Any:
    model = catboost.CatBoostClassifier if has_classes(frames) else catboost.CatBoostRegressor
    categories = list(frames.X_train.select_dtypes("category"))
    threads = count_threads(None)
    return model(
        verbose=0,
        allow_writing_files=False,
        cat_features=categories,
        thread_count=threads,
        **options,
    )


def held_out_loss(frames: Frames, model: Any, X_test: Any = None) -> float:
    """Log loss or RMSE on the test rows."""
    X, y = frames.X_test if X_test is None else X_test, frames.y_test
    if not has_classes(frames):
        return float(np.sqrt(np.mean(np.square(model.predict(X) - y))))
    chances = (model.predict_proba(X) * (np.asarray(model.classes_) == y[:, None])).sum(axis=1)
    return float(-np.log(np.maximum(chances, 1e-15)).mean())


def trees_to_reach(frames: Frames, loss: float) -> int | None:
    """The fewest LightGBM trees with that test loss, or None if early stopping comes first.

    It stops on the last tenth of the training rows, after 50 trees without a gain.
    """
    X, y = for_stopping(frames)
    stopping = frames.X_train[len(y) :], frames.y_train[len(y) :]
    options = {} if has_classes(frames) else {"metric": "rmse"}
    model = light(frames, n_estimators=10_000, **options)
    curves: dict[str, Any] = {}

    def stop_on_first_set(state: Any) -> None:
        watched, tested = (entry[2] for entry in state.evaluation_result_list)
        curves.setdefault("watched", []).append(watched)
        if tested <= loss:
            curves["trees"] = state.iteration + 1
        if tested <= loss or state.iteration - np.argmin(curves["watched"]) >= 50:
            raise lightgbm.callback.EarlyStopException(
                state.iteration, state.evaluation_result_list
            )

    eval_X, eval_y = zip(stopping, (frames.X_test, frames.y_test), strict=True)
    model.fit(X, y, eval_X=eval_X, eval_y=eval_y, callbacks=[stop_on_first_set])
    return curves.get("trees")


def for_stopping(frames: Frames) -> tuple[pd.DataFrame, Any]:
    kept = len(frames.y_train) * 9 // 10
    return frames.X_train[:kept], frames.y_train[:kept]
