"""Times a peer inside its own environment. Run by `series_peers`, and imports nothing of ours.

Each line of input is a request in JSON, and each line of output the answer to it.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import numpy as np


def median_seconds(run: Callable[[], Any], repeats: int = 5, patience: float = 1.0) -> float:
    times: list[float] = []
    while len(times) < repeats and sum(times) < patience:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure(model: Any, X_train: Any, y_train: Any, X_test: Any, y_test: Any) -> dict[str, float]:
    """The same for peers and for circlearn."""
    labels = []
    return {
        "fit": median_seconds(lambda: model.fit(X_train, y_train)),
        "predict": median_seconds(lambda: labels.append(model.predict(X_test))),
        "one_row": median_seconds(lambda: model.predict(X_test[:1]), repeats=9),
        "accuracy": 100 * float(np.mean(labels[0] == y_test)),
    }


def build(package: str, options: dict[str, Any]) -> Any:
    if package == "aeon":
        from aeon.classification.convolution_based import MiniRocketClassifier

        return MiniRocketClassifier(**options)
    import sklvq

    solver = {
        name: np.array(value) if isinstance(value, list) else value
        for name, value in options.pop("solver_params").items()
    }
    return getattr(sklvq, options.pop("model"))(solver_params=solver, **options)


def main() -> None:
    package = sys.argv[1]
    print(json.dumps(version(package)), flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        with np.load(request["arrays"]) as arrays:
            answer = measure(build(package, request["options"]), **arrays)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
