"""Reading a stream's batches, which need not hold every class."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_consistent_length

from ..base import Floats, Ints, read_sample_weight
from ..base.labels import encode_labels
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
    labels, weights = stream_targets(model, y, None, sample_weight)
    cells = open_table(X)
    check_consistent_length(range(cells.rows), labels)
    row_weights = read_sample_weight(sample_weight, cells.rows)
    return model._learn_columns(X, cells, row_weights, centre=True), labels, weights


def stream_targets(
    model: TabularClassifier, y: Any, classes: Any, sample_weight: Any
) -> tuple[Ints, Floats]:
    """A batch's positions in `classes_`, and its sample weights times class weights."""
    if isinstance(model.class_weight, str):
        raise ValueError(
            f"partial_fit cannot use class_weight={model.class_weight!r}, which needs all the "
            "rows. Pass a dict, such as one from sklearn.utils.compute_class_weight."
        )
    known = {name: position for position, name in enumerate(model.classes_.tolist())}
    if classes is not None and set(np.asarray(classes).tolist()) != set(known):
        raise ValueError(f"classes is {classes!r}, but earlier calls fixed it as {list(known)}.")
    present, codes = encode_labels(y)
    if unknown := [name for name in present.tolist() if name not in known]:
        raise ValueError(f"y holds {unknown[:10]}, which are not among the classes {list(known)}.")
    labels = np.array([known[name] for name in present.tolist()], dtype=np.int32)[codes]
    return labels, read_sample_weight(sample_weight, len(labels)) * model.class_weight_[labels]
