"""Prototype classifiers with the Euclidean distance."""

from typing import Any

from ..base import public
from .classifier import PrototypeClassifier
from .recipe import Recipe, glvq_recipe, lvq1_recipe


@public
class LVQ1(PrototypeClassifier):
    """Kohonen's learning vector quantization, on real or complex vectors.

    For each example x the nearest prototype moves, w ← w ± η (x − w): towards x if their classes
    agree, and away if not. No cost is minimised; `history_["cost"]` is that of `GLVQ` with the
    identity activation. The rule diverges on classes that overlap heavily, so training goes back
    to its best epoch, with η halved, if a prototype runs far outside the data. It also does so if
    it would end with more errors than it began with. The attributes are those of `GMLVQ`.

    Parameters
    ----------
    prototypes_per_class : int, list, dict or "auto", default=1
        How many prototypes each class has, as in `GMLVQ`.
    learning_rate : float, default=0.05
        The step η in the first epoch, at most 1. It falls linearly to 0.
    max_iter : int, default=30
        The number of epochs.
    init : {"kmeans", "mean"} or array, default="kmeans"
        Where prototypes start, as in `GMLVQ`.
    scale : {"auto", "standard", "sqrt", None}, default="auto"
        The scaling of the features, as in `GMLVQ`.
    class_weight : None, "balanced" or dict, default=None
        Multiplies the weights of each class's rows, as in `GMLVQ`.
    n_jobs : int or None, default=None
        Threads, as in `GMLVQ`.
    random_state : int, RandomState or None, default=0
        For the order of the rows, and `init="mean"`.
    verbose : bool, default=False
        Show a progress bar.

    See Also
    --------
    GLVQ : Prototypes that minimise a cost.

    Examples
    --------
    >>> from circlearn import LVQ1
    >>> LVQ1(random_state=0).fit([[0], [1j], [5], [5 + 1j]], [0, 0, 1, 1]).predict([[4 + 1j]])
    array([1])
    """

    def __init__(
        self,
        prototypes_per_class: Any = 1,
        *,
        learning_rate: float = 0.05,
        max_iter: int = 30,
        init: Any = "kmeans",
        scale: str | None = "auto",
        class_weight: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool | int = False,
    ) -> None:
        self.prototypes_per_class = prototypes_per_class
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.init = init
        self.scale = scale
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _recipe(self) -> Recipe:
        return lvq1_recipe(self)


@public
class GLVQ(PrototypeClassifier):
    """Generalized learning vector quantization, on real or complex vectors.

    Minimises Σ f((d⁺ − d⁻) / (d⁺ + d⁻)) over the prototypes, where d⁺ and d⁻ are an example's
    squared Euclidean distances to the nearest prototype of its own class and of any other.
    This is `GMLVQ` with Λ held at I / n, and it has the same attributes.

    Parameters
    ----------
    prototypes_per_class : int, list, dict or "auto", default=1
        How many prototypes each class has, as in `GMLVQ`.
    solver : {"lbfgs", "waypoint", "sgd"}, default="lbfgs"
        The kind of step, as in `GMLVQ`.
    max_iter : int, default=100
        The most epochs, as in `GMLVQ`.
    tol : float, default=1e-5
        The change in the mean cost at which training stops, as in `GMLVQ`.
    activation : {"sigmoid", "identity", "softplus", "swish"}, default="sigmoid"
        The function f in the cost, as in `GMLVQ`.
    beta : float, default=10
        The steepness of f, as in `GMLVQ`.
    regularization : float or "auto", default=1
        The penalty on leaving the start, as in `GMLVQ`.
    learning_rate : float or (float, float), default=1
        Multiplies the solver's steps, as in `GMLVQ`.
    init : {"kmeans", "mean"} or array, default="kmeans"
        Where prototypes start, as in `GMLVQ`.
    scale : {"auto", "standard", "sqrt", None}, default="auto"
        The scaling of the features, as in `GMLVQ`.
    class_weight : None, "balanced" or dict, default=None
        Multiplies the weights of each class's rows, as in `GMLVQ`.
    n_jobs : int or None, default=None
        Threads, as in `GMLVQ`.
    random_state : int, RandomState or None, default=0
        The seed, as in `GMLVQ`.
    verbose : bool, default=False
        Show a progress bar.

    See Also
    --------
    GMLVQ : Learns the distance too.

    Examples
    --------
    >>> from circlearn import GLVQ
    >>> GLVQ().fit([[0, 0], [0, 1], [5, 0], [5, 1]], list("aabb")).predict([[4, 1]]).tolist()
    ['b']
    """

    def __init__(
        self,
        prototypes_per_class: Any = 1,
        *,
        solver: str = "lbfgs",
        max_iter: int = 100,
        tol: float = 1e-5,
        activation: str = "sigmoid",
        beta: float = 10.0,
        regularization: float | str = 1.0,
        learning_rate: float | tuple[float, float] = 1.0,
        init: Any = "kmeans",
        scale: str | None = "auto",
        class_weight: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool | int = False,
    ) -> None:
        self.prototypes_per_class = prototypes_per_class
        self.solver = solver
        self.max_iter = max_iter
        self.tol = tol
        self.activation = activation
        self.beta = beta
        self.regularization = regularization
        self.learning_rate = learning_rate
        self.init = init
        self.scale = scale
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _recipe(self) -> Recipe:
        return glvq_recipe(self)
