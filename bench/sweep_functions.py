"""The public functions of the sweep, each beside a stated baseline."""

import gzip
import io
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import dask.array as da
import matplotlib
import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from matplotlib import pyplot
from sklearn.inspection import DecisionBoundaryDisplay, PartialDependenceDisplay, partial_dependence
from sklearn.linear_model import SGDClassifier
from sklearn.metrics.pairwise import rbf_kernel

import circlearn as cl
from circlearn import datasets, effects, plot
from circlearn.base import count_threads
from circlearn.dask import fit as dask_fit
from circlearn.dask import predict as dask_predict
from circlearn.metrics import angular_error

from .sweep_data import Shape, cos_sin, draw, periods_of

_SAMPLE_ROWS = 200  # that scikit-learn averages over
_KERNEL_COLUMNS = 200
_EPOCHS = 5


class Function(NamedTuple):
    name: str
    baseline: str
    ours: Callable[[], Any]
    theirs: Callable[[], Any]


def on_tables(shape: Shape) -> Iterator[Function]:
    """The functions that are timed on every case."""
    X, y = draw(shape._replace(rows=max(shape.rows, _KERNEL_COLUMNS)))
    periods, rows, columns = periods_of(shape), X[: shape.rows], X[:_KERNEL_COLUMNS]
    yield Function(
        "kernel_matrix",
        "rbf_kernel; both against 200 rows",
        lambda: cl.kernel_matrix(rows, columns, periods=periods, kernel="joint_von_mises"),
        lambda: rbf_kernel(cos_sin(rows), cos_sin(columns)),
    )
    model = cl.DirectionalSVC(periods).fit(X[:1000], y[:1000])
    yield Function(
        "effects.contributions",
        "decision_function, once for each column",
        lambda: effects.contributions(model, rows),
        lambda: [model.decision_function(rows) for _ in periods],
    )


def on_base_case(shape: Shape) -> Iterator[Function]:
    matplotlib.use("agg")
    yield from _effects(shape)
    yield from _self_tuning_effects(shape)
    yield from _series_plots(shape)
    yield from _dask(shape)
    yield _self_tuning_dask(shape)
    text = datasets.load_weather(as_frame=True).data.to_csv(index=False, float_format="%g").encode()
    packed = gzip.compress(text)
    yield Function(
        "datasets.load_weather",
        "pandas.read_csv on the same table, gzipped",
        datasets.load_weather,
        lambda: pd.read_csv(io.BytesIO(packed), compression="gzip"),
    )


def _plot(name: str, baseline: str, *draws: Callable[[], Any]) -> Function:
    def render(draw_figure: Callable[[], Any]) -> None:
        draw_figure()
        pyplot.gcf().canvas.draw()
        pyplot.close("all")

    return Function(f"plot.{name}", baseline, *(partial(render, each) for each in draws))


def _effects(shape: Shape) -> Iterator[Function]:
    X, y = draw(shape)
    model, sample = cl.DirectionalSVC(periods_of(shape)).fit(X, y), X[:_SAMPLE_ROWS]
    columns = range(X.shape[1])
    yield Function(
        "effects.effect_curves",
        "partial_dependence over 200 rows",
        lambda: effects.effect_curves(model, X),
        lambda: [partial_dependence(model, sample, [column]) for column in columns],
    )
    yield Function(
        "effects.decision_surface",
        "partial_dependence over 50 rows, same grid",
        lambda: effects.decision_surface(model, X, [0, 1], n_points=25),
        lambda: partial_dependence(model, X[:50], [0, 1], grid_resolution=25),
    )
    yield _plot(
        "effects",
        "PartialDependenceDisplay over 200 rows",
        lambda: plot.effects(model, X),
        lambda: PartialDependenceDisplay.from_estimator(model, sample, columns),
    )
    angles = X[:, :2]
    flat = cl.DirectionalSVC(360).fit(angles, y)
    yield _plot(
        "decision_map",
        "DecisionBoundaryDisplay and scatter",
        lambda: plot.decision_map(flat, angles, y),
        lambda: DecisionBoundaryDisplay.from_estimator(flat, angles).ax_.scatter(*angles.T, c=y),
    )


def _self_tuning_effects(shape: Shape) -> Iterator[Function]:
    X, y = draw(shape, target="number")
    model, sample = cl.DirectionalRegressor(periods_of(shape)).fit(X, y), X[:_SAMPLE_ROWS]
    columns, pair = range(X.shape[1]), [0, X.shape[1] - 1]
    yield Function(
        "effects.contributions, regressor",
        "predict, once for each column",
        lambda: effects.contributions(model, X),
        lambda: [model.predict(X) for _ in columns],
    )
    yield Function(
        "effects.effect_curves, regressor",
        "partial_dependence over 200 rows; both for the six curves, ours with bands",
        lambda: effects.effect_curves(model, X, list(columns)).to_frame(),
        lambda: [partial_dependence(model, sample, [column]) for column in columns],
    )
    yield _plot(
        "effects, regressor",
        "PartialDependenceDisplay over 200 rows; both draw the six curves, ours with bands",
        lambda: plot.effects(model, X, list(columns)),
        lambda: PartialDependenceDisplay.from_estimator(model, sample, columns),
    )
    yield _plot(
        "surface",
        "PartialDependenceDisplay over 200 rows, 25 by 25",
        lambda: plot.surface(model, X, pair),
        lambda: PartialDependenceDisplay.from_estimator(model, sample, [pair], grid_resolution=25),
    )
    yield Function(
        "metrics.angular_error",
        "NumPy, unchecked",
        lambda: angular_error(X[:, 0], X[:, 1], period=360),
        lambda: np.abs((X[:, 0] - X[:, 1] + 180) % 360 - 180).mean(),
    )


def _series_plots(shape: Shape) -> Iterator[Function]:
    X, y = draw(shape, series=True)
    model = cl.GMLVQ(max_iter=20).fit(X, y)

    def lines(*panels: Any) -> None:
        axes = pyplot.subplots(1, len(panels), squeeze=False, layout="constrained")[1]
        for ax, values in zip(axes[0], panels, strict=True):
            ax.plot(values)

    bare = "the same numbers in bare matplotlib"
    yield _plot(
        "prototypes", bare, lambda: plot.prototypes(model), lambda: lines(*model.prototypes_)
    )
    yield _plot(
        "relevances", bare, lambda: plot.relevances(model), lambda: lines(model.relevances_)
    )
    yield _plot(
        "learning_curves",
        bare,
        lambda: plot.learning_curves(model),
        lambda: lines(model.history_["cost"], model.history_["error"]),
    )
    yield _plot(
        "projection",
        bare,
        lambda: plot.projection(model, X, y),
        lambda: pyplot.scatter((plane := model.transform(X))[:, 0], plane[:, 1], c=y),
    )


def _self_tuning_dask(shape: Shape) -> Function:
    X, y = draw(shape._replace(rows=50 * shape.rows))
    lazy, labels = da.from_array(X, (5 * shape.rows, -1)), da.from_array(y, 5 * shape.rows)
    peer = LGBMClassifier(verbose=-1, n_jobs=count_threads(None))
    return Function(
        "dask.fit, classifier",
        "LGBMClassifier on the ten partitions, gathered; 50 times the base case's rows",
        lambda: dask_fit(cl.DirectionalClassifier(periods_of(shape)), lazy, labels),
        lambda: peer.fit(cos_sin(lazy.compute()), labels.compute()),
    )


def _dask(shape: Shape) -> Iterator[Function]:
    X, y = draw(shape._replace(rows=10 * shape.rows))
    lazy, labels = da.from_array(X, (shape.rows, -1)), da.from_array(y, shape.rows)
    model, peer = cl.DirectionalSVC(periods_of(shape)), SGDClassifier(random_state=0)

    def stream() -> None:
        for _ in range(_EPOCHS):
            for part, names in zip(lazy.blocks, labels.blocks, strict=True):
                peer.partial_fit(
                    cos_sin(part.compute()), names.compute(), classes=np.unique(y[:99])
                )

    yield Function(
        "dask.fit",
        f"{_EPOCHS} passes of SGDClassifier.partial_fit, on ten partitions",
        lambda: dask_fit(model, lazy, labels),
        stream,
    )
    yield Function(
        "dask.predict",
        "SGDClassifier in map_blocks",
        lambda: dask_predict(model, lazy).compute(),
        lambda: lazy.map_blocks(
            lambda part: peer.predict(cos_sin(part)), drop_axis=1, dtype=y.dtype
        ).compute(),
    )
