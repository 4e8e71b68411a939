"""GMLVQ on the Fourier coefficients of series."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .. import _core
from ..base import Floats, Ints, Job, check_choice, check_flag, check_integer, check_number, public
from ..series.arrays import Numbers, in_shared_batches
from ..series.cases import Cases
from ..series.ranks import Ramps, fit_ramps, no_ramps
from ..series.reading import unusable_values
from ..series.spectrum import Spectrum, read_coefficient_count
from ..series.statistics import Statistics, is_centered
from . import views
from .classifier import PrototypeClassifier
from .features import REPRESENTATIONS, Features
from .recipe import Recipe, gmlvq_recipe
from .scaling import Packing
from .shifts import Shifts

# "auto" keeps the most for up to three channels, and shares their sum among more.
_AUTO_MOST, _AUTO_LEAST, _AUTO_TOTAL = 48, 12, 144
_MAX_SEGMENTS = 256
# A batch of series stays in the cache while its features are taken. A short series counts as
# longer, since its features outnumber its values.
_BATCH_VALUES, _LEAST_BATCH_LENGTH = 2**15, 128


@public
class FourierGMLVQ(PrototypeClassifier):
    """Classify series by their nearest prototype in Fourier space.

    Each series x becomes its first coefficients cₖ = Σₜ xₜ exp(−2πi kt / length), and `GMLVQ`
    learns complex prototypes and a Hermitian relevance matrix on them, as in M. Straat et al.,
    "Prototypes and Matrix Relevance Learning in Complex Fourier Space". X is (cases, length) or
    (cases, channels, length), real or complex. It may be a list of series of unequal length, and
    NaN is padding at either end and a gap elsewhere.

    It also has the attributes of `GMLVQ`, which cover the representation, the magnitudes, the
    envelopes and the statistics. Its own have a channel axis if X had one, and relevances a
    prototype axis if they are local.

    Parameters
    ----------
    n_coefficients : int or "auto", default="auto"
        Frequencies 0 to n − 1 are kept, and their negatives for complex series. "auto" is 48 for up
        to three channels and falls to 12 for twelve, within what the length allows.
    representation : {"complex", "concatenated", "time", "smoothed"}, default="complex"
        The coefficients, their real and imaginary parts side by side, the series itself, or the
        series rebuilt from the coefficients.
    magnitudes : bool, default=True
        Adds features that tolerate shifts: the root of each coefficient's magnitude, the same for
        the rest of the spectrum in up to 32 bands, and the envelopes below. So that the many do not
        drown the few that matter, each feature's relevance then starts higher the better it
        separates the class means.
    n_segments : int, default=12
        With `magnitudes`, the envelope of each octave band around 3, 6, 12, … 192 cycles, within
        the kept frequencies, is averaged over this many segments of the series, and the square
        roots are features. 0 leaves them out.
    statistics : bool, default=True
        With `magnitudes`, adds the shape and modulation of the series and of each octave band, as
        ranks. Blocks of features are then weighed by validation, and Λ is learned in the directions
        that hold the class means and most of the variation.
    shift_invariant : bool, default=False
        The distance is the least over all circular shifts of the series, and for complex series
        over a global phase too. Features that say where something happens are left out.
    sampling_rate : float or None, default=None
        Steps per second. Plots then show seconds and Hz; the model is the same.
    scale : {"sqrt", "standard", None}, default="sqrt"
        "sqrt" divides each feature by √σ and then balances channels and kinds of feature.
        "standard" divides by σ. None leaves the features as they are.
    prototypes_per_class : int, list, dict or "auto", default="auto"
        A list follows `classes_`. "auto" is one for every 8 rows of a class, from 1 to 8.
    relevance : {"full", "diagonal", "local"}, default="full"
        The form of Λ, as in `GMLVQ`.
    n_components : int or None, default=None
        The rank of Λ, as in `GMLVQ`.
    solver : {"lbfgs", "waypoint", "sgd"}, default="lbfgs"
        The kind of step, as in `GMLVQ`.
    max_iter : int, default=50
        The most epochs, as in `GMLVQ`.
    tol : float, default=1e-4
        The change in the mean cost at which training stops, as in `GMLVQ`.
    activation : {"sigmoid", "identity", "softplus", "swish"}, default="sigmoid"
        The function f in the cost, as in `GMLVQ`.
    beta : float, default=10
        The steepness of f, as in `GMLVQ`.
    regularization : float or "auto", default="auto"
        The penalty on leaving the start, as in `GMLVQ`.
    learning_rate : float or (float, float), default=1
        Multiplies the solver's steps, as in `GMLVQ`.
    init : {"kmeans", "mean"} or array, default="kmeans"
        Where prototypes start, as in `GMLVQ`; an array holds series.
    class_weight : None, "balanced" or dict, default=None
        Multiplies the weights of each class's rows, as in `GMLVQ`.
    n_jobs : int or None, default=None
        Threads, as in `GMLVQ`.
    random_state : int, RandomState or None, default=0
        The seed, as in `GMLVQ`.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    block_features_ : dict
        For each block of features by name, their positions as (channels, features).
    block_relevances_, block_separations_ : dict
        For each block, each channel's share of the trace of Λ, and of the squared distances between
        prototypes of different classes. The second also counts how much the features differ, and
        can be slightly negative.
    unequal_lengths_ : bool
        Whether the training series were stretched, to the length in `input_shape_`.
    n_coefficients_ : int
        The number kept.
    frequencies_ : ndarray
        Their frequencies, in cycles per series.
    time_prototypes_, frequency_prototypes_ : ndarray
        The prototypes as series and as coefficients, in the units of X.
    time_relevances_, frequency_relevances_ : ndarray
        The relevances of the representation; they leave out the other blocks. The first is the
        diagonal of `time_relevance_matrix`, less a constant term that was only rounding noise. The
        second holds shares of the trace of Λ, at `frequencies_`.
    magnitude_frequencies_, magnitude_prototypes_, magnitude_relevances_ : ndarray
        The middle frequency of each magnitude, the prototypes' values of it, and its relevance.
    envelope_frequencies_, envelope_relevances_ : ndarray
        The centre of each band, and the relevances as (bands, segments).

    See Also
    --------
    GMLVQ : The same model on vectors.
    circlearn.plot.prototypes, circlearn.plot.relevances : Pictures of a fitted model.

    Examples
    --------
    >>> import numpy as np
    >>> from circlearn import FourierGMLVQ
    >>> rng = np.random.default_rng(0)
    >>> cycles = np.tile([3, 5], 40)
    >>> X = np.sin(2 * np.pi * (cycles[:, None] * np.arange(100) / 100 + rng.random((80, 1))))
    >>> X += rng.normal(0, 0.3, X.shape)
    >>> model = FourierGMLVQ().fit(X[:60], cycles[:60])
    >>> model.score(X[60:], cycles[60:])
    1.0
    >>> model.time_prototypes_.shape
    (6, 100)
    """

    feature_plan_: tuple[int, str, bool, int]  # the fields of `Features` after its spectrum
    statistics_plan_: tuple[int, int, bool, bool, bool, bool] | None  # those of `Statistics`
    ramps_: Ramps
    _takes_series = True
    _scales = ("sqrt", "standard", None)

    def __init__(
        self,
        n_coefficients: int | str = "auto",
        *,
        representation: str = "complex",
        magnitudes: bool = True,
        n_segments: int = 12,
        statistics: bool = True,
        shift_invariant: bool = False,
        sampling_rate: float | None = None,
        scale: str | None = "sqrt",
        prototypes_per_class: Any = "auto",
        relevance: str = "full",
        n_components: int | None = None,
        solver: str = "lbfgs",
        max_iter: int = 50,
        tol: float = 1e-4,
        activation: str = "sigmoid",
        beta: float = 10.0,
        regularization: float | str = "auto",
        learning_rate: float | tuple[float, float] = 1.0,
        init: Any = "kmeans",
        class_weight: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool | int = False,
    ) -> None:
        self.n_coefficients = n_coefficients
        self.representation = representation
        self.magnitudes = magnitudes
        self.n_segments = n_segments
        self.statistics = statistics
        self.shift_invariant = shift_invariant
        self.sampling_rate = sampling_rate
        self.scale = scale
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
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def align(self, X: Any) -> Numbers:
        """The series as the model compares them: of one length, and without gaps.

        With `shift_invariant`, each is also moved to where it best fits its nearest prototype.

        Parameters
        ----------
        X : array or list of series
            Series like those of training.

        Returns
        -------
        ndarray
            Of shape (cases, length) or (cases, channels, length).
        """
        cases, shifts = self._read(X), self._shifts()
        if shifts is None:
            return np.array(cases.values)
        if not np.isfinite(cases.values).all():
            raise unusable_values(cases.values)
        moves = self._measure(lambda *given: np.column_stack(shifts.best_moves(*given)), cases)
        steps, phases = moves.T.reshape(2, -1, *[1] * len(self.input_shape_))
        times = (np.arange(shifts.length) + steps.astype(np.intp)) % shifts.length
        moved = np.take_along_axis(cases.values, times, axis=-1)
        return moved * np.exp(1j * phases) if shifts.free_phase else moved

    def time_relevance_matrix(self) -> Numbers:
        """Λ in time: Re(Fᴴ S⁻¹ Λ S⁻¹ F), with F the transform and S the scaling.

        With `magnitudes=False` and w one of `time_prototypes_`, (x − w)ᴴ Λ (x − w) is the model's
        distance; magnitudes are not linear in x, and are left out. Channels are joined end to end.
        For complex series the matrix is Hermitian, or under "concatenated" acts on the real parts
        followed by the imaginary ones. Under "smoothed", x is the smoothed series.

        Returns
        -------
        ndarray
            A square matrix over the time steps, or one for each prototype if they are local.
        """
        return self._for_each_matrix(
            lambda omega: views.time_relevance_matrix(self._features(), omega, self.scale_)
        )

    @property
    def time_prototypes_(self) -> Numbers:
        return self._like_input(views.time_prototypes(self._features(), self.prototypes_))

    @property
    def frequency_prototypes_(self) -> Numbers:
        return self._like_input(views.frequency_prototypes(self._features(), self.prototypes_))

    @property
    def magnitude_prototypes_(self) -> Floats:
        block = self._features().blocks()[1]
        return self._like_input(np.maximum(self.prototypes_[:, block].real, 0) ** 2)

    @property
    def time_relevances_(self) -> Floats:
        features = self._features()
        return self._like_input(
            self._for_each_matrix(lambda omega: views.time_relevances(features, omega, self.scale_))
        )

    @property
    def frequency_relevances_(self) -> Floats:
        features = self._features()
        return self._like_input(
            self._for_each_matrix(lambda omega: views.frequency_relevances(features, omega))
        )

    @property
    def magnitude_relevances_(self) -> Floats:
        return self._like_input(self.relevances_[..., self._features().blocks()[1]])

    @property
    def envelope_relevances_(self) -> Floats:
        features = self._features()
        flat = self._like_input(self.relevances_[..., features.blocks()[2]])
        return flat.reshape(*flat.shape[:-1], len(features.bank.bands), features.segments)

    @property
    def block_features_(self) -> dict[str, Ints]:
        return self._features().named_blocks()

    @property
    def block_relevances_(self) -> dict[str, Floats]:
        return self._by_block(np.atleast_2d(self.relevances_).mean(axis=0))

    @property
    def block_separations_(self) -> dict[str, Floats]:
        check_is_fitted(self, "input_shape_")
        model = self.omega_, self.scale_, self.prototypes_, self.prototype_labels_
        return self._by_block(views.separations(*model))

    def _by_block(self, shares: Floats) -> dict[str, Floats]:
        return {name: shares[block].sum(axis=1) for name, block in self.block_features_.items()}

    def _recipe(self) -> Recipe:
        return gmlvq_recipe(self)

    def _plan_features(self, cases: Cases) -> Packing:
        channels, length = (1, *self.input_shape_)[-2:]
        representation = check_choice("representation", self.representation, REPRESENTATIONS)
        magnitudes = check_flag("magnitudes", self.magnitudes)
        segments = check_integer("n_segments", self.n_segments, low=0, high=_MAX_SEGMENTS)
        self.shift_invariant_ = circular = check_flag("shift_invariant", self.shift_invariant)
        if circular and representation != "complex":
            raise ValueError(
                f"shift_invariant=True needs representation='complex'; got {representation!r}."
            )
        rate = self.sampling_rate
        self.sampling_rate_ = None if rate is None else check_number("sampling_rate", rate)
        automatic = max(min(_AUTO_TOTAL // channels, _AUTO_MOST), _AUTO_LEAST)
        self.n_coefficients_ = read_coefficient_count(
            self.n_coefficients, automatic, length // 2 + 1, length
        )
        if circular and not self.complex_input_:
            # The Nyquist term is real, so a shift flips it and cannot turn it.
            self.n_coefficients_ = min(self.n_coefficients_, (length + 1) // 2)
        self.feature_plan_ = (channels, representation, magnitudes, 0 if circular else segments)
        self.statistics_plan_, self.ramps_ = None, no_ramps()
        if check_flag("statistics", self.statistics) and magnitudes:
            flags = self.complex_input_, circular, is_centered(cases.values), self.unequal_lengths_
            self.statistics_plan_ = (channels, length, *flags)
        features = self._features()
        bank = features.bank
        self.frequencies_ = features.spectrum.frequencies()
        self.magnitude_frequencies_ = (bank.starts + bank.ends - 1) / 2 - features.spectrum.zero
        self.envelope_frequencies_ = np.array([band.center for band in bank.bands], dtype=int)
        return features.packing()

    def _training_rows(self, cases: Cases, weights: Floats, job: Job) -> Floats:
        features = self._planned_features()
        rows = in_shared_batches(features.packed_rows, cases, self._batch_rows(), job)
        if features.statistics:
            count = sum(block.size for block in features.statistics.blocks().values())
            self.ramps_ = fit_ramps(rows[:, -count:], weights)
            _core.series.replace_by_ranks(rows, self.ramps_, job)
        return rows

    def _packed_rows(self, cases: Cases, job: Job) -> Floats:
        features = self._planned_features()
        rows = in_shared_batches(features.packed_rows, cases, self._batch_rows(), job)
        if features.statistics:
            _core.series.replace_by_ranks(rows, self.ramps_, job)
        return rows

    def _batch_rows(self) -> int:
        channels, length = (1, *self.input_shape_)[-2:]
        return _BATCH_VALUES // (channels * max(length, _LEAST_BATCH_LENGTH)) + 1

    def _shifts(self) -> Shifts | None:
        return (
            self._planned_features().shifts() if getattr(self, "shift_invariant_", False) else None
        )

    def _migrate(self, old_format: int) -> None:
        super()._migrate(old_format)
        if old_format == 1 and hasattr(self, "input_shape_"):
            self.statistics_plan_, self.ramps_, self.sampling_rate_ = None, no_ramps(), None
            self.shift_invariant_ = self.unequal_lengths_ = False

    def _features(self) -> Features:
        check_is_fitted(self, "input_shape_")
        return self._planned_features()

    def _planned_features(self) -> Features:
        spectrum = Spectrum(self.input_shape_[-1], self.complex_input_, self.n_coefficients_)
        statistics = Statistics(*self.statistics_plan_) if self.statistics_plan_ else None
        return Features(spectrum, *self.feature_plan_, statistics, self.shift_invariant_)

    def _for_each_matrix(self, view: Callable[[Numbers], Numbers]) -> Numbers:
        check_is_fitted(self, "input_shape_")
        if self.omega_.ndim == 3:
            return np.stack([view(omega) for omega in self.omega_])
        return view(self.omega_)

    def _like_input(self, by_channel: Numbers) -> Numbers:
        return by_channel if len(self.input_shape_) == 2 else by_channel[..., 0, :]
