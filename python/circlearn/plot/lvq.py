"""A prototype classifier's prototypes, among its data, and the course of its training."""

from __future__ import annotations  # inspect.signature would evaluate them

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..base import check_choice
from ..base.labels import as_named
from ..series.arrays import in_double_precision
from ..series.filters import filter_bank
from ..series.reading import read_like_training
from ..series.spectrum import Spectrum
from .canvas import INK, class_colour, legend, literal, one_axes, panels
from .lvq_axes import (
    check_channel,
    frequency_axis,
    is_of_series,
    one_channel,
    prototype_model,
    time_axis,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_PANELS, _MAX_LEGEND = 64, 30
_MAX_SERIES, _MAX_POINTS = 30, 20_000
_MARKERS = "os^Dv"
_OTHERS: dict[str, Any] = {"color": "0.7", "alpha": 0.4, "linewidth": 0.6}
_NEAREST: dict[str, Any] = {"color": INK, "linewidth": 0.4}


def prototypes(
    model: Any,
    X: Any = None,
    y: Any = None,
    *,
    classes: Any = None,
    channel: int = 0,
    domain: str | None = None,
    axes: Any = None,
) -> list[Axes]:
    """Draw each class's prototypes in a panel, over up to 30 of its series.

    The series nearest to each prototype is dark. A prototype is smooth, and averages out whatever
    has no fixed phase; that series shows it. Imaginary parts are dashed.

    Parameters
    ----------
    model : fitted LVQ model
        Or a pipeline or search that ends in one.
    X : array, data frame or list, optional
        The rows or series to draw behind the prototypes.
    y : array of shape (n_samples,), optional
        Their labels, which X needs.
    classes : label or list of labels, optional
        The panels, at most 64. By default all classes.
    channel : int, default=0
        The channel to draw, for series that have several.
    domain : {"time", "spectrum", "coefficients"}, optional
        For a `FourierGMLVQ`: the series (the default), the magnitudes that the model compares, or
        those of the prototypes' own coefficients.
    axes : sequence of Axes, optional
        One for each panel; by default a new figure.

    Returns
    -------
    list of Axes
        One for each class.

    See Also
    --------
    relevances : Which features decide.

    Examples
    --------
    >>> from circlearn import FourierGMLVQ, plot
    >>> X, y = [[0, 1, 0, -1], [1, 0, -1, 0]], ["sine", "cosine"]
    >>> [ax.get_title() for ax in plot.prototypes(FourierGMLVQ().fit(X, y), X, y)]
    ['cosine', 'sine']
    """
    model, X = prototype_model(model, X)
    known = model.classes_.tolist()
    names = known if classes is None else np.ravel(np.array(classes, dtype=object)).tolist()
    if not 0 < len(names) <= _MAX_PANELS or any(name not in known for name in names):
        raise ValueError(f"Pass as classes from 1 to {_MAX_PANELS} of {known}; got {classes!r}.")
    domains = ("time", "spectrum", "coefficients") if is_of_series(model) else ("features",)
    domain = check_choice("domain", domain or domains[0], domains)
    check_channel(model, channel)
    series = distances = labels = None
    if X is not None:
        series = model.align(X) if is_of_series(model) else read_like_training(model, X).values
        distances, labels = model.prototype_distances(X), _read_labels(y, len(series))
    drawn = panels(axes, len(names), sharey=True)
    for ax, name in zip(drawn, names, strict=True):
        own = np.flatnonzero(model.prototype_labels_ == name)
        places, shapes = _prototype_curves(model, domain, channel, ax)
        members = np.flatnonzero(labels == name) if labels is not None else own[:0]
        if series is not None and distances is not None and len(members):
            nearest = np.unique(members[distances[np.ix_(members, own)].argmin(axis=0)])
            some = members[:: len(members) // (_MAX_SERIES + 1) + 1]
            for rows, style in ((some, _OTHERS), (nearest, _NEAREST)):
                curves = _series_curves(model, domain, one_channel(model, series[rows], channel))
                _draw_series(ax, places, curves, **style)
        color = _style(known.index(name))["color"]
        _draw_series(
            ax, places, shapes[own], color=color, linewidth=max(1.6 / len(own) ** 0.5, 0.7)
        )
        ax.set_title(literal(name))
    if domain in ("spectrum", "coefficients"):
        for ax in drawn:
            ax.set_ylim(0, 1.05 * max(each.dataLim.y1 for each in drawn) or 1)
    return drawn


def projection(model: Any, X: Any, y: Any = None, *, ax: Axes | None = None) -> Axes:
    """Draw rows and prototypes in the discriminative plane where the prototypes differ most.

    The prototypes are stars. At most 20,000 rows are drawn.

    Parameters
    ----------
    model : fitted LVQ model
        Or a pipeline or search that ends in one.
    X : array, data frame or list
        Rows or series like those of training.
    y : array of shape (n_samples,), optional
        The labels that colour the rows; by default their predictions.
    ax : Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    Axes
        The axes drawn on.

    See Also
    --------
    circlearn.GMLVQ.transform : The coordinates on every discriminative axis.

    Examples
    --------
    >>> from circlearn import GMLVQ, plot
    >>> X, y = [[0, 0], [0, 1], [5, 0], [5, 1]], [0, 0, 1, 1]
    >>> plot.projection(GMLVQ().fit(X, y), X, y).get_xlabel()
    'First discriminative axis'
    """
    model, X = prototype_model(model, X)
    centers, rows = model.transform_prototypes(), model.project(X)
    labels = model.predict(X) if y is None else _read_labels(y, len(rows))
    if len(rows) > _MAX_POINTS:
        chosen = np.random.default_rng(0).choice(len(rows), _MAX_POINTS, replace=False)
        rows, labels = rows[chosen], labels[chosen]
    rows, centers = _plane(rows, centers)
    ax, handles, names = one_axes(ax), [], model.classes_.tolist()
    for position, name in enumerate(names):
        style = _style(position)
        across, up = rows[labels == name].T
        handles.append(ax.scatter(across, up, s=12, alpha=0.6, linewidths=0, **style))
        across, up = centers[model.prototype_labels_ == name].T
        ax.scatter(across, up, s=170, edgecolors="black", zorder=3, **{**style, "marker": "*"})
    ax.set(xlabel="First discriminative axis", ylabel="Second discriminative axis")
    if len(names) <= _MAX_LEGEND:
        columns = -(-len(names) // 15)
        legend(ax, handles, names, loc="upper left", bbox_to_anchor=(1, 1), ncols=columns)
    return ax


def learning_curves(model: Any, *, axes: Any = None) -> list[Axes]:
    """Draw the cost and the error by epoch.

    The validation set's are drawn too, if the model's fit was given one.

    Parameters
    ----------
    model : fitted LVQ model
        Or a pipeline or search that ends in one.
    axes : sequence of two Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    list of Axes
        The panel of the cost, and that of the error.

    See Also
    --------
    circlearn.GMLVQ : Keeps these curves in `history_`.

    Examples
    --------
    >>> from circlearn import GMLVQ, plot
    >>> [ax.get_ylabel() for ax in plot.learning_curves(GMLVQ().fit([[0], [1]], [0, 1]))]
    ['Cost', 'Error']
    """
    model, _ = prototype_model(model)
    drawn = panels(axes, 2)
    for ax, measure in zip(drawn, ("cost", "error"), strict=True):
        ax.plot(model.history_[measure], label="training")
        if f"validation_{measure}" in model.history_:
            ax.plot(model.history_[f"validation_{measure}"], label="validation")
        ax.set(xlabel="Epoch", ylabel=measure.capitalize())
        ax.locator_params(axis="x", integer=True)
    drawn[-1].legend()
    return drawn


def _style(position: int) -> dict[str, Any]:
    return {"color": class_colour(position), "marker": _MARKERS[position // 20 % len(_MARKERS)]}


def _read_labels(y: Any, rows: int) -> NDArray[Any]:
    if y is None or np.size(y) != rows:
        raise ValueError(f"y must hold one label for each of the {rows} rows of X.")
    return as_named(y)


def _prototype_curves(
    model: Any, domain: str, channel: int, ax: Axes
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Labels the axes, and gives the places along them and each prototype's values there."""
    if domain == "features":
        ax.set_xlabel("Feature")
        return np.arange(model.n_features_in_), model.prototypes_
    if domain == "time":
        return time_axis(model, ax), one_channel(model, model.time_prototypes_, channel)
    ax.set_ylabel("Magnitude")
    if _shows_coefficients(model, domain):
        cycles, values = model.frequencies_, np.abs(model.frequency_prototypes_)
    else:
        cycles, values = model.magnitude_frequencies_, model.magnitude_prototypes_
    return frequency_axis(model, ax, cycles), one_channel(model, values, channel)


def _series_curves(model: Any, domain: str, series: NDArray[Any]) -> NDArray[Any]:
    if domain in ("features", "time"):
        return series
    spectrum = Spectrum(series.shape[-1], model.complex_input_, model.n_coefficients_)
    bins = spectrum.analyze(in_double_precision(series, model.complex_input_))
    if _shows_coefficients(model, domain):
        return np.asarray(np.abs(bins[:, spectrum.kept]))
    return filter_bank(spectrum, 0).root_magnitudes(bins) ** 2


def _shows_coefficients(model: Any, domain: str) -> bool:
    return domain == "coefficients" or not len(model.magnitude_frequencies_)


def _draw_series(ax: Axes, places: NDArray[Any], rows: NDArray[Any], **style: Any) -> None:
    ax.plot(places, rows.real.T, **style)
    if np.iscomplexobj(rows):
        ax.plot(places, rows.imag.T, linestyle="--", **style)


def _plane(rows: NDArray[Any], centers: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Coordinates on the principal axes of the prototypes; the rows' spread fills in for two."""
    if np.iscomplexobj(rows):
        rows, centers = (np.hstack([part.real, part.imag]) for part in (rows, centers))
    rows, centers = (np.pad(part, ((0, 0), (0, 1))) for part in (rows, centers))
    some = rows[:: len(rows) // 200 + 1]
    spread = np.vstack([centers - centers.mean(axis=0), 1e-4 * (some - some.mean(axis=0))])
    axes = np.linalg.svd(spread, full_matrices=False)[2][:2].T
    return rows @ axes, centers @ axes
