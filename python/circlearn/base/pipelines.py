"""The model inside a pipeline or a search, and what that model is given."""

from typing import Any

from sklearn.utils.validation import check_is_fitted


def final_step(model: Any, X: Any = None) -> tuple[Any, Any]:
    """The estimator that scores in the end, and X after the steps before it."""
    if hasattr(model, "steps"):
        *earlier, (_, last) = model.steps
        for _, step in earlier:
            # "passthrough", and steps that only resample in training, have no transform.
            if X is not None and hasattr(step, "transform"):
                X = step.transform(X)
        return final_step(last, X)
    if hasattr(model, "best_estimator_"):
        return final_step(model.best_estimator_, X)
    if hasattr(model, "fit") and not hasattr(model, "n_features_in_"):
        check_is_fitted(model)
    return model, X
