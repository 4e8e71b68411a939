"""An estimator's training parameters, checked."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from ..base import check_choice, check_integer, check_number
from .records import Schedule

MAX_MATRIX_DOUBLES = 2**24
MAX_MATRIX_SIDE = 16_384
_SOLVERS = ("lbfgs", "waypoint", "sgd")
_ACTIVATIONS = ("identity", "sigmoid", "softplus", "swish")
_RELEVANCES = ("full", "diagonal", "local")


class Recipe(NamedTuple):
    scale: str | None
    init: str
    max_iter: int
    seed: int
    solver: str
    learning_rates: tuple[float, float]
    tol: float = 0.0
    activation: str = "identity"
    beta: float = 1.0
    regularization: float = 0.0
    chooses_penalty: bool = False  # then `regularization` is the strongest candidate
    metric: str = "euclidean"
    rank: int | None = None

    def schedule(self, features: int, strength: float) -> Schedule:
        """The solver's steps, for features of unit variance and an Ω of unit norm."""
        prototype_step, omega_step = 1.0, 1.0
        if self.solver == "waypoint":
            omega_step = 2.0
        elif self.solver == "lbfgs":
            # In these units the two penalties have equal curvature.
            prototype_step, omega_step = 0.1 * features**0.5, 0.1 / features**0.5
        elif self.solver == "sgd":
            slope = {"sigmoid": self.beta / 4, "softplus": self.beta / 2}.get(self.activation, 1.0)
            prototype_step, omega_step = 0.01 * features / slope, 0.003 / slope
            if strength:
                # A longer step would overshoot the minimum of the penalty, and oscillate.
                prototype_step = min(prototype_step, 0.5 * features / strength)
                omega_step = min(omega_step, 0.5 / features / strength)
        prototype_rate, omega_rate = self.learning_rates
        steps = (prototype_rate * prototype_step, omega_rate * omega_step)
        return Schedule(self.solver, self.max_iter, self.tol, *steps, self.seed)

    def check_size(self, features: int, is_complex: bool, prototypes: int, axes: int) -> None:
        """`axes` is the number of directions in which the model trains."""
        if self.rank is not None and self.rank > features:
            raise ValueError(
                f"n_components is {self.rank}, but there are only n_features={features}."
            )
        doubles = features * (2 if is_complex else 1)
        if doubles * prototypes > MAX_MATRIX_DOUBLES:
            raise ValueError(
                f"{prototypes:,} prototypes of {features:,} features exceed the limit of "
                f"{MAX_MATRIX_DOUBLES:,} values. Use fewer of either."
            )
        matrices = {"full": 1, "local": prototypes}.get(self.metric, 0)
        if (size := matrices * doubles * (self.rank or axes)) > MAX_MATRIX_DOUBLES:
            raise ValueError(
                f"relevance={self.metric!r} on {features:,} features needs {size:,} values; the "
                f"limit is {MAX_MATRIX_DOUBLES:,}. Lower n_components, or use relevance='diagonal'."
            )


def lvq1_recipe(model: Any) -> Recipe:
    rate = check_number("learning_rate", model.learning_rate, high=1.0)
    return _shared(model, "lvq1", (rate, rate))


def glvq_recipe(model: Any) -> Recipe:
    rates = model.learning_rate
    pair = tuple(rates) if isinstance(rates, tuple | list) and len(rates) == 2 else (rates, rates)
    first, second = (check_number("learning_rate", rate, high=1e6) for rate in pair)
    is_chosen = isinstance(model.regularization, str) and model.regularization == "auto"
    penalty = 1.0 if is_chosen else model.regularization
    return _shared(model, check_choice("solver", model.solver, _SOLVERS), (first, second))._replace(
        tol=check_number("tol", model.tol, allow_zero=True),
        activation=check_choice("activation", model.activation, _ACTIVATIONS),
        beta=check_number("beta", model.beta, high=1e6),
        regularization=check_number("regularization", penalty, allow_zero=True),
        chooses_penalty=is_chosen,
    )


def gmlvq_recipe(model: Any) -> Recipe:
    metric = check_choice("relevance", model.relevance, _RELEVANCES)
    rank = None if model.n_components is None else check_integer("n_components", model.n_components)
    if metric == "diagonal" and rank is not None:
        raise ValueError(f"relevance='diagonal' needs n_components=None; got {rank}.")
    return glvq_recipe(model)._replace(metric=metric, rank=rank)


def _shared(model: Any, solver: str, rates: tuple[float, float]) -> Recipe:
    init = "given"
    if isinstance(model.init, str) or not np.iterable(model.init):
        init = check_choice("init", model.init, ("kmeans", "mean"))
    # Seeding a generator takes a tenth of a small fit, so only those that need one do it.
    needs_seed = solver in ("sgd", "lvq1") or init == "mean"
    seed = 0
    if needs_seed or not isinstance(model.random_state, int | None):
        seed = int(check_random_state(model.random_state).randint(np.iinfo(np.int32).max))
    scale = check_choice("scale", model.scale, model._scales)
    epochs = check_integer("max_iter", model.max_iter, low=0)
    return Recipe(scale, init, epochs, seed, solver, rates)
