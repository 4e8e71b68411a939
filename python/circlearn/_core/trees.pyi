from typing import Any

import numpy as np
from numpy.typing import NDArray

from circlearn.additive.examples import Loss
from circlearn.additive.trees import TreePlan
from circlearn.base import Ints, Job

def boost(
    loss: Loss,
    inputs: Ints,
    table: NDArray[Any],
    targets: NDArray[Any],
    weights: NDArray[Any],
    scores: NDArray[Any],
    plan: TreePlan,
    job: Job,
) -> tuple[Ints, NDArray[np.float32], NDArray[np.float32]]: ...
def score(
    inputs: Ints,
    questions: Ints,
    depth: int,
    values: NDArray[np.float32],
    table: NDArray[Any],
    job: Job,
) -> NDArray[np.float32]: ...
