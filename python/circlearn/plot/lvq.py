"""What a prototype classifier has learned."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..base import check_choice, check_integer
from ..base.pipelines import final_step
from ..lvq.classifier import PrototypeClassifier
from ..series.reading import read_like_training
from .canvas import add_bars, class_colour, legend, literal, one_axes, panels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_PANELS, _MAX_NAMED_FEATURES, _MAX_LEGEND = 64, 40, 30
_MAX_SERIES, _MAX_POINTS = 30, 20_000
_MARKERS = "os^Dv"


def prototypes(
    model: Any,
    X: Any = None,
    y: Any = None,
    *,
    classes: Any = None,
    channel: int = 0,
    axes: Any = None,
) -> "list[Axes]":
    """One panel per class: its prototypes, over up to 30 of its series from X and y.

    `classes` picks the panels, at most 64. Imaginary parts are dashed.

    >>> from circlearn import FourierGMLVQ, plot
    >>> X, y = [[0, 1, 0, -1], [1, 0, -1, 0]], ["sine", "cosine"]
    >>> [ax.get_title() for ax in plot.prototypes(FourierGMLVQ().fit(X, y), X, y)]
    ['cosine', 'sine']
    """
    model, X = _prototype_model(model, X)
    known = model.classes_.tolist()
    names = known if classes is None else np.ravel(np.array(classes, dtype=object)).tolist()
    if not 0 < len(names) <= _MAX_PANELS or any(name not in known for name in names):
        raise ValueError(f"Pass as classes from 1 to {_MAX_PANELS} of {known}; got {classes!r}.")
    in_time = hasattr(model, "frequencies_")
    shapes = _one_channel(model, model.time_prototypes_ if in_time else model.prototypes_, channel)
    series, labels = shapes[:0], np.empty(0, dtype=object)
    if X is not None:
        series = _one_channel(model, read_like_training(model, X, series=in_time).values, channel)
        labels = _read_labels(y, len(series))
    drawn = panels(axes, len(names), sharey=True)
    for ax, name in zip(drawn, names, strict=True):
        members = np.flatnonzero(labels == name)
        members = members[:: len(members) // (_MAX_SERIES + 1) + 1]
        _draw_series(ax, series[members], color="0.6", alpha=0.4, linewidth=0.6)
        color = _style(known.index(name))["color"]
        _draw_series(ax, shapes[model.prototype_labels_ == name], color=color, linewidth=1.6)
        ax.set(title=literal(name), xlabel="Time step" if in_time else "Feature")
    return drawn


def relevances(
    model: Any, domain: str | None = None, *, channel: int = 0, ax: "Axes | None" = None
) -> "Axes":
    """The diagonal of the relevance matrix; local matrices are averaged.

    `domain` is "features", or for a `FourierGMLVQ` also "frequency" (its default), "time" or
    "envelopes".

    >>> from circlearn import FourierGMLVQ, plot
    >>> model = FourierGMLVQ().fit([[0, 1, 0, -1], [1, 0, -1, 0]], [0, 1])
    >>> plot.relevances(model, "time").get_xlabel()
    'Time step'
    """
    model, _ = _prototype_model(model)
    views = {"features": _by_feature}
    if hasattr(model, "frequencies_"):
        views = {"frequency": _by_frequency, "time": _by_time, "envelopes": _by_envelope, **views}
    draw = views[check_choice("domain", domain or next(iter(views)), views)]
    if draw is _by_envelope and not len(model.envelope_frequencies_):
        raise ValueError("This model has no envelopes; they need magnitudes=True and n_segments.")
    _check_channel(model, channel)
    ax = one_axes(ax, fit_labels=draw is _by_envelope or hasattr(model, "feature_names_in_"))
    ax.set_ylabel("Relevance")
    draw(model, channel, ax)
    return ax


def projection(model: Any, X: Any, y: Any = None, *, ax: "Axes | None" = None) -> "Axes":
    """Rows and prototypes (stars) in the discriminative plane where the prototypes differ most.

    Rows are coloured by y, or else by prediction; at most 20,000 are drawn.

    >>> from circlearn import GMLVQ, plot
    >>> X, y = [[0, 0], [0, 1], [5, 0], [5, 1]], [0, 0, 1, 1]
    >>> plot.projection(GMLVQ().fit(X, y), X, y).get_xlabel()
    'First discriminative axis'
    """
    model, X = _prototype_model(model, X)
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


def learning_curves(model: Any, *, axes: Any = None) -> "list[Axes]":
    """Two panels, cost and error by epoch, with the validation set's if `fit` was given one.

    >>> from circlearn import GMLVQ, plot
    >>> [ax.get_ylabel() for ax in plot.learning_curves(GMLVQ().fit([[0], [1]], [0, 1]))]
    ['Cost', 'Error']
    """
    model, _ = _prototype_model(model)
    drawn = panels(axes, 2)
    for ax, measure in zip(drawn, ("cost", "error"), strict=True):
        ax.plot(model.history_[measure], label="training")
        if f"validation_{measure}" in model.history_:
            ax.plot(model.history_[f"validation_{measure}"], label="validation")
        ax.set(xlabel="Epoch", ylabel=measure.capitalize())
        ax.locator_params(axis="x", integer=True)
    drawn[-1].legend()
    return drawn


def _prototype_model(model: Any, X: Any = None) -> tuple[Any, Any]:
    model, X = final_step(model, X)
    if not isinstance(model, PrototypeClassifier):
        raise TypeError(
            "This plot needs a FourierGMLVQ, GMLVQ, GLVQ or LVQ1, or a pipeline or search that "
            f"ends in one; got {type(model).__name__}. For a model that takes periods, use "
            "plot.effects."
        )
    return model, X


def _style(position: int) -> dict[str, Any]:
    return {"color": class_colour(position), "marker": _MARKERS[position // 20 % len(_MARKERS)]}


def _read_labels(y: Any, rows: int) -> NDArray[Any]:
    if y is None or np.size(y) != rows:
        raise ValueError(f"y must hold one label for each of the {rows} rows of X.")
    return np.ravel(y)


def _check_channel(model: Any, channel: int) -> None:
    check_integer("channel", channel, low=0, high=(1, *model.input_shape_)[-2] - 1)


def _one_channel(model: Any, values: NDArray[Any], channel: int) -> NDArray[Any]:
    _check_channel(model, channel)
    return values[:, channel] if len(model.input_shape_) == 2 else values


def _draw_series(ax: "Axes", rows: NDArray[Any], **style: Any) -> None:
    if len(rows):
        ax.plot(rows.real.T, **style)
        if np.iscomplexobj(rows):
            ax.plot(rows.imag.T, linestyle="--", **style)


def _profile(model: Any, values: NDArray[Any], channel: int) -> NDArray[Any]:
    values = values if model.omega_.ndim == 3 else values[None]
    return np.asarray(_one_channel(model, values, channel).mean(axis=0))


def _by_feature(model: Any, channel: int, ax: "Axes") -> None:
    values = np.atleast_2d(model.relevances_).mean(axis=0)
    ax.set_xlabel("Feature")
    if len(values) > _MAX_NAMED_FEATURES:
        ax.stairs(values, np.arange(len(values) + 1) - 0.5, fill=True)
        return
    add_bars(ax, np.arange(len(values)), 0.8, 0.0, values, "C0")
    ax.set_ylim(bottom=0)
    ax.locator_params(axis="x", integer=True)
    if hasattr(model, "feature_names_in_") and not hasattr(model, "frequencies_"):
        names = [literal(name) for name in model.feature_names_in_]
        ax.set_xticks(range(len(values)), names, rotation=45, ha="right", rotation_mode="anchor")


def _by_time(model: Any, channel: int, ax: "Axes") -> None:
    ax.plot(_profile(model, model.time_relevances_, channel))
    ax.set_xlabel("Time step")
    if len(model.magnitude_frequencies_):
        ax.set_title("Coefficients only, no magnitudes", fontsize="medium")


def _by_frequency(model: Any, channel: int, ax: "Axes") -> None:
    shares = _profile(model, model.frequency_relevances_, channel)
    ax.plot(model.frequencies_, shares, marker=".", label="coefficients")
    if len(frequencies := model.magnitude_frequencies_):
        shares = _profile(model, model.magnitude_relevances_, channel)
        ax.plot(frequencies, shares, marker=".", label="magnitudes")
        ax.legend()
        if frequencies[-1] > 2 * model.n_coefficients_:
            ax.set_xscale("symlog", linthresh=10)
            ax.xaxis.set_major_formatter("{x:g}")
            ax.set_xlim(1.1 * min(frequencies[0], -0.3), 1.1 * frequencies[-1])
    ax.set(xlabel="Frequency (cycles per series)", ylim=(0, None))


def _by_envelope(model: Any, channel: int, ax: "Axes") -> None:
    shares = _profile(model, model.envelope_relevances_, channel)
    extent = (0, model.input_shape_[-1], -0.5, len(shares) - 0.5)
    image = ax.imshow(shares, origin="lower", aspect="auto", extent=extent, vmin=0)
    ax.set_yticks(range(len(shares)), model.envelope_frequencies_)
    ax.set(xlabel="Time step", ylabel="Band (cycles per series)")
    ax.figure.colorbar(image, ax=ax, label="Relevance")


def _plane(rows: NDArray[Any], centers: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Coordinates on the principal axes of the prototypes; the rows' spread fills in for two."""
    if np.iscomplexobj(rows):
        rows, centers = (np.hstack([part.real, part.imag]) for part in (rows, centers))
    rows, centers = (np.pad(part, ((0, 0), (0, 1))) for part in (rows, centers))
    some = rows[:: len(rows) // 200 + 1]
    spread = np.vstack([centers - centers.mean(axis=0), 1e-4 * (some - some.mean(axis=0))])
    axes = np.linalg.svd(spread, full_matrices=False)[2][:2].T
    return rows @ axes, centers @ axes
