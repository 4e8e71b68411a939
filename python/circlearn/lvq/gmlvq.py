"""The prototype classifier that learns its distance."""

from typing import Any

from ..base import public
from .classifier import PrototypeClassifier
from .recipe import Recipe, gmlvq_recipe


@public
class GMLVQ(PrototypeClassifier):
    """Generalized matrix learning vector quantization, on real or complex vectors.

    The distance is d(x, w) = (x − w)ᴴ Λ (x − w), where Λ = ΩᴴΩ has trace 1. With d⁺ and d⁻ an
    example's distances to the nearest prototype of its own class and of any other, training
    minimises

        Σ weight · f((d⁺ − d⁻) / (d⁺ + d⁻)) + regularization · (n ‖Ω − Ω₀‖² + ‖W − W₀‖² / v)

    over the prototypes W and Ω, by Wirtinger gradients. W₀ and Ω₀ are the start, n is the number
    of features and v their total variance.

    Parameters
    ----------
    prototypes_per_class : int, list, dict or "auto", default=1
        A list follows `classes_`. "auto" is one for every 8 rows of a class, from 1 to 8.
    relevance : {"full", "diagonal", "local"}, default="full"
        One matrix, one weight per feature, or one matrix per prototype.
    n_components : int or None, default=None
        The rank of Λ, that is, the rows of Ω. Ω then starts on the axes along which the class means
        differ.
    solver : {"lbfgs", "waypoint", "sgd"}, default="lbfgs"
        Quasi-Newton steps, normalised batch steps with waypoint averaging, or one step per example.
    max_iter : int, default=100
        The most epochs. The cost is not convex and stopping early regularises, so reaching it is no
        fault, and gives no warning.
    tol : float, default=1e-5
        Training stops once the mean cost has stayed within this over five epochs.
    activation : {"sigmoid", "identity", "softplus", "swish"}, default="sigmoid"
        f(μ): 1 / (1 + exp(−βμ)), μ, log(1 + exp(βμ)) or μ / (1 + exp(−βμ)).
    beta : float, default=10
        The steepness β of the activation.
    regularization : float or "auto", default="auto"
        "auto" chooses 1, 0.1 or 0.01 on held-out rows. 0 turns the penalty off, and a strong one
        holds the relevances near their start.
    learning_rate : float or (float, float), default=1
        Multiplies the solver's own first steps; a pair is for the prototypes and for Ω.
    init : {"kmeans", "mean"} or array, default="kmeans"
        Where prototypes start: deterministic k-means in each class, or the class mean with a little
        jitter. Both give the class mean when a class has one prototype. An array holds rows like
        those of X, sorted by class, and as many as `prototypes_per_class` says, where "auto" shares
        them equally.
    scale : {"auto", "standard", "sqrt", None}, default="auto"
        "auto" and "standard" divide each feature by its standard deviation σ, and "sqrt" by √σ.
        None keeps the proportions of features in one unit. A constant feature gets no weight; nor,
        except under "standard", does rounding noise.
    class_weight : None, "balanced" or dict, default=None
        Multiplies the weights of each class's rows; "balanced" gives every class the same total.
    n_jobs : int or None, default=None
        Threads; None follows OMP_NUM_THREADS, else all usable cores. Results do not differ.
    random_state : int, RandomState or None, default=0
        Used by "sgd" and `init="mean"` only.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    prototypes_, prototype_labels_ : ndarray
        The prototypes in the units of X, and their classes.
    center_, scale_ : ndarray of shape (n_features,)
        Distances are measured on (X − `center_`) / `scale_`.
    omega_ : ndarray
        Ω: (rank, features), its diagonal, or (prototypes, rank, features).
    relevance_matrix_, relevances_ : ndarray
        Λ, which is Hermitian with trace 1, and its diagonal.
    history_ : dict
        "cost" and "error" at the start and after each epoch; with a validation set also
        "validation_cost", which has no penalty, and "validation_error".
    n_iter_ : int
        The epochs run.
    stop_reason_ : {"converged", "max_iter"}
        Why training ended.
    regularization_ : float
        The penalty used.
    sharpness_ : float
        The exponent of `predict_proba`, fitted on held-out rows.

    See Also
    --------
    FourierGMLVQ : The same model on the features of series.
    GLVQ, LVQ1 : Prototypes under the Euclidean distance.

    Examples
    --------
    >>> import numpy as np
    >>> from circlearn import GMLVQ
    >>> rng = np.random.default_rng(0)
    >>> y = np.arange(200) % 2
    >>> X = rng.normal(size=(200, 3)) + 1j * rng.normal(size=(200, 3))
    >>> X[:, 2] += 4j * y
    >>> int(GMLVQ().fit(X, y).relevances_.argmax())
    2
    """

    def __init__(
        self,
        prototypes_per_class: Any = 1,
        *,
        relevance: str = "full",
        n_components: int | None = None,
        solver: str = "lbfgs",
        max_iter: int = 100,
        tol: float = 1e-5,
        activation: str = "sigmoid",
        beta: float = 10.0,
        regularization: float | str = "auto",
        learning_rate: float | tuple[float, float] = 1.0,
        init: Any = "kmeans",
        scale: str | None = "auto",
        class_weight: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool | int = False,
    ) -> None:
        self.prototypes_per_class = prototypes_per_class
        self.relevance = relevance
        self.n_components = n_components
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
        return gmlvq_recipe(self)
