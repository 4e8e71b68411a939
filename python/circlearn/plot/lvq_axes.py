"""What the plots of prototype classifiers share: the model, its channels, time and frequency."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..base import check_integer
from ..base.pipelines import final_step
from ..lvq.classifier import PrototypeClassifier

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def prototype_model(model: Any, X: Any = None) -> tuple[Any, Any]:
    model, X = final_step(model, X)
    if not isinstance(model, PrototypeClassifier):
        raise TypeError(
            "This plot needs a FourierGMLVQ, GMLVQ, GLVQ or LVQ1, or a pipeline or search that "
            f"ends in one; got {type(model).__name__}. For a model that takes periods, use "
            "plot.effects."
        )
    return model, X


def is_of_series(model: Any) -> bool:
    return hasattr(model, "frequencies_")


def check_channel(model: Any, channel: int) -> None:
    check_integer("channel", channel, low=0, high=(1, *model.input_shape_)[-2] - 1)


def one_channel(model: Any, values: NDArray[Any], channel: int) -> NDArray[Any]:
    return values[:, channel] if len(model.input_shape_) == 2 else values


def _rate(model: Any) -> float | None:
    """Series that were stretched to one length have no one rate."""
    return None if model.unequal_lengths_ else model.sampling_rate_


def time_axis(model: Any, ax: Axes) -> NDArray[Any]:
    """Labels the x axis, and gives the place of each step on it."""
    ax.set_xlabel("Time (s)" if _rate(model) else "Time step")
    return np.asarray(np.arange(model.input_shape_[-1]) / (_rate(model) or 1))


def frequency_unit(model: Any) -> tuple[float, str]:
    """One cycle per series in the unit of the plots, and its name."""
    rate = _rate(model)
    return (rate / model.input_shape_[-1], "Hz") if rate else (1.0, "cycles per series")


def frequency_axis(model: Any, ax: Axes, cycles: NDArray[Any]) -> NDArray[Any]:
    """Labels the x axis, and gives the places of these frequencies on it."""
    factor, unit = frequency_unit(model)
    ax.set_xlabel(f"Frequency ({unit})")
    if cycles[-1] > 2 * model.n_coefficients_:
        ax.set_xscale("symlog", linthresh=10 ** np.ceil(np.log10(10 * factor)))
        ax.xaxis.set_major_formatter("{x:g}")
        ax.set_xlim(1.1 * factor * min(cycles[0], -0.3), 1.1 * factor * cycles[-1])
    return np.asarray(cycles * factor)
