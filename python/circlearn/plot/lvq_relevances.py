"""What a prototype classifier's distance attends to."""

from __future__ import annotations  # inspect.signature would evaluate them

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..base import check_choice
from .canvas import INK, add_bars, class_colour, literal, one_axes
from .lvq_axes import (
    check_channel,
    frequency_axis,
    frequency_unit,
    is_of_series,
    one_channel,
    prototype_model,
    time_axis,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_NAMED_FEATURES, _MAX_EIGENVALUES, _MAX_NAMED_CHANNELS = 40, 40, 12
_MAX_DRAWN_SIDE = 2000


def relevances(
    model: Any, domain: str | None = None, *, channel: int = 0, ax: Axes | None = None
) -> Axes:
    """Draw the relevance matrix Λ, or a part of it.

    Local matrices are averaged.

    Parameters
    ----------
    model : fitted LVQ model
        Or a pipeline or search that ends in one.
    domain : str, optional
        One of "features" for its diagonal, "matrix" and "eigenvalues". A `FourierGMLVQ` also has
        "blocks" (its default), the share of each block and channel, and "frequency", "time" and
        "envelopes", whose titles say how much of the whole they show.
    channel : int, default=0
        The channel to draw, for series that have several.
    ax : Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    Axes
        The axes drawn on.

    See Also
    --------
    prototypes : The typical members of each class.

    Examples
    --------
    >>> from circlearn import FourierGMLVQ, plot
    >>> model = FourierGMLVQ().fit([[0, 1, 0, -1], [1, 0, -1, 0]], [0, 1])
    >>> plot.relevances(model, "time").get_xlabel()
    'Time step'
    """
    model, _ = prototype_model(model)
    views = {"features": _by_feature, "matrix": _matrix, "eigenvalues": _eigenvalues}
    if is_of_series(model):
        parts = {"frequency": _by_frequency, "time": _by_time, "envelopes": _by_envelope}
        views = {"blocks": _by_block, **parts, **views}
    draw = views[check_choice("domain", domain or next(iter(views)), views)]
    if draw is _by_envelope and not len(model.envelope_frequencies_):
        raise ValueError(
            "This model has no envelopes; they need magnitudes=True, n_segments above 0 and "
            "shift_invariant=False."
        )
    check_channel(model, channel)
    has_labels = draw in (_by_envelope, _by_block, _matrix) or hasattr(model, "feature_names_in_")
    ax = one_axes(ax, fit_labels=has_labels)
    ax.set_ylabel("Relevance")
    draw(model, channel, ax)
    return ax


def _profile(model: Any, values: NDArray[Any], channel: int) -> NDArray[Any]:
    values = values if model.omega_.ndim == 3 else values[None]
    return np.asarray(one_channel(model, values, channel).mean(axis=0))


def _state_share(model: Any, channel: int, ax: Axes, *names: str) -> None:
    blocks = {name: shares for name, shares in model.block_relevances_.items() if name in names}
    if (share := sum(shares[channel] for shares in blocks.values())) < 0.9995:
        title = f"{', '.join(blocks).capitalize()} only: {share:.0%} of all"
        ax.set_title(title, fontsize="medium")


def _from_zero(ax: Axes) -> None:
    ax.set_ylim(0, 1.05 * ax.dataLim.y1 or 1)


def _feature_names(model: Any) -> list[str]:
    is_named = hasattr(model, "feature_names_in_") and not is_of_series(model)
    names = model.feature_names_in_ if is_named else []
    return [literal(name) for name in names] if len(names) <= _MAX_NAMED_FEATURES else []


def _by_block(model: Any, channel: int, ax: Axes) -> None:
    separations = model.block_separations_
    shares = np.array(list(model.block_relevances_.values()))
    places, starts = np.arange(len(shares)), np.cumsum(shares, axis=1) - shares
    for number, (own, left) in enumerate(zip(shares.T, starts.T, strict=True)):
        label = f"channel {number}" if 1 < shares.shape[1] <= _MAX_NAMED_CHANNELS else None
        ax.barh(places, own, left=left, color=class_colour(number % 20), label=label)
    totals = [own.sum() for own in separations.values()]
    ax.plot(totals, places, "D", color=INK, markersize=4, label="share of class separation")
    ax.set_yticks(places, list(separations))
    ax.set(xlabel="Share of the relevance", ylabel="", ylim=(len(places) - 0.4, -0.6))
    ax.set_xlim(min(0, *totals), None)
    ax.xaxis.set_major_formatter("{x:.0%}")
    ax.legend(fontsize="small", loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False)


def _by_feature(model: Any, channel: int, ax: Axes) -> None:
    values = np.atleast_2d(model.relevances_).mean(axis=0)
    ax.set_xlabel("Feature")
    if len(values) > _MAX_NAMED_FEATURES:
        ax.stairs(values, np.arange(len(values) + 1) - 0.5, fill=True)
    else:
        add_bars(ax, np.arange(len(values)), 0.8, 0.0, values, "C0")
        ax.locator_params(axis="x", integer=True)
    ax.set_ylim(bottom=0)
    if names := _feature_names(model):
        ax.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")


def _by_time(model: Any, channel: int, ax: Axes) -> None:
    ax.plot(time_axis(model, ax), _profile(model, model.time_relevances_, channel))
    _from_zero(ax)
    _state_share(model, channel, ax, "coefficients")


def _by_frequency(model: Any, channel: int, ax: Axes) -> None:
    curves = {"coefficients": (model.frequencies_, model.frequency_relevances_)}
    if len(model.magnitude_frequencies_):
        curves["magnitudes"] = model.magnitude_frequencies_, model.magnitude_relevances_
    for name, (cycles, shares) in curves.items():
        places = frequency_axis(model, ax, cycles)
        ax.plot(places, _profile(model, shares, channel), marker=".", label=name)
    if len(curves) > 1:
        ax.legend()
    _from_zero(ax)
    _state_share(model, channel, ax, *curves)


def _by_envelope(model: Any, channel: int, ax: Axes) -> None:
    shares = _profile(model, model.envelope_relevances_, channel)
    times, (factor, unit) = time_axis(model, ax), frequency_unit(model)
    extent = (0, times[-1] + times[1], -0.5, len(shares) - 0.5)
    image = ax.imshow(shares, origin="lower", aspect="auto", extent=extent, vmin=0)
    ax.set_yticks(range(len(shares)), [f"{f:.4g}" for f in factor * model.envelope_frequencies_])
    ax.set_ylabel(f"Band ({unit})")
    ax.figure.colorbar(image, ax=ax, label="Relevance")
    _state_share(model, channel, ax, "envelopes")


def _root(model: Any) -> NDArray[Any]:
    """The diagonal of Ω, or rows whose Gram matrix is the mean Λ."""
    omega = model.omega_
    return np.asarray(np.vstack(omega) / np.sqrt(len(omega)) if omega.ndim == 3 else omega)


def _matrix(model: Any, channel: int, ax: Axes) -> None:
    root, blocks = _root(model), model.block_features_ if is_of_series(model) else {}
    shown = np.arange(root.shape[-1])
    if blocks:
        shown = np.concatenate([features[channel] for features in blocks.values()])
    if len(shown) > _MAX_DRAWN_SIDE:
        raise ValueError(
            f"The matrix has {len(shown):,} rows, and at most {_MAX_DRAWN_SIDE:,} are drawn. Draw "
            "'features' or 'eigenvalues' instead."
        )
    root = root[..., shown]
    matrix = np.diag(root**2) if root.ndim == 1 else root.conj().T @ root
    is_complex = np.iscomplexobj(matrix)
    # A few large entries would leave a large matrix blank.
    top = np.quantile(np.abs(matrix), 0.995) if root.ndim > 1 and len(shown) > 100 else 0
    top = top or np.abs(matrix).max()
    colours = {"cmap": "Blues", "vmin": 0} if is_complex else {"cmap": "RdBu_r", "vmin": -top}
    image = ax.imshow(np.abs(matrix) if is_complex else matrix, vmax=top, **colours)
    extend = "neither" if top == np.abs(matrix).max() else "max" if is_complex else "both"
    ax.figure.colorbar(image, ax=ax, label="|Λ|" if is_complex else "Λ", extend=extend)
    ax.set(xlabel="Feature", ylabel="" if blocks else "Feature")
    if blocks:
        sizes = np.array([features.shape[1] for features in blocks.values()])
        ax.set_yticks(np.cumsum(sizes) - (sizes + 1) / 2, list(blocks), fontsize="x-small")
    elif names := _feature_names(model):
        ax.set_xticks(range(len(names)), names, rotation=90)
        ax.set_yticks(range(len(names)), names)


def _eigenvalues(model: Any, channel: int, ax: Axes) -> None:
    root = _root(model)
    roots = np.abs(root) if root.ndim == 1 else np.linalg.svd(root, compute_uv=False)
    values = np.sort(roots**2)[::-1][:_MAX_EIGENVALUES]
    ax.bar(np.arange(len(values)) + 1, values)
    ax.set(xlabel="Axis", ylabel="Eigenvalue of Λ")
    ax.locator_params(axis="x", integer=True)
