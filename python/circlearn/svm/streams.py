"""Reading a stream's batches, which need not hold every class."""

from typing import Any

import numpy as np

from ..base import Floats, Ints, read_sample_weight
from ..base.codes import as_builtin
from ..base.labels import encode_labels, require_classes, require_label_count
from ..base.targets import weigh_classes
from ..columns import Table, TabularClassifier
from ..columns.cells import open_table


def start_stream(
    model: TabularClassifier, X: Any, y: Any, classes: Any, sample_weight: Any
) -> tuple[Table, Ints, Floats]:
    """Fix the model's classes and columns, and read the first batch."""
    if classes is None:
        raise ValueError("classes must be passed on the first call to partial_fit.")
    model.classes_ = encode_labels(classes)[0]
    if len(model.classes_) < 2:
        raise ValueError(f"classes must hold more than one class; got {model.classes_.tolist()}.")
    model.class_weight_ = weigh_classes(
        model.class_weight, model.classes_, np.ones(len(model.classes_))
    )
    cells = open_table(X)
    labels, weights = stream_targets(model, cells.rows, y, None, sample_weight)
    row_weights = read_sample_weight(sample_weight, cells.rows)
    if weights.any():
        row_weights = row_weights * (weights > 0)
    return model._learn_columns(X, cells, row_weights, centre=True, stream=True), labels, weights


def stream_targets(
    model: TabularClassifier, rows: int, y: Any, classes: Any, sample_weight: Any
) -> tuple[Ints, Floats]:
    """A batch's positions in `classes_`, and its sample weights times class weights."""
    if isinstance(model.class_weight, str):
        raise ValueError(
            f"partial_fit cannot use class_weight={model.class_weight!r}, which needs all the "
            "rows. Pass a dict, such as one from sklearn.utils.compute_class_weight."
        )
    known = model.classes_.tolist()
    if classes is not None and set(map(as_builtin, np.asarray(classes).tolist())) != set(known):
        raise ValueError(f"classes is {classes!r}, but earlier calls fixed it as {known}.")
    labels = require_classes("y", y, model.classes_)
    require_label_count(rows, len(labels))
    weights = read_sample_weight(sample_weight, rows, allow_all_zero=True)
    return labels, weights * model.class_weight_[labels]
