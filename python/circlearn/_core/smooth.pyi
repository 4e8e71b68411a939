from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from circlearn.additive.examples import Loss
from circlearn.additive.terms import Terms
from circlearn.base import Floats, Job
from circlearn.kernels.widths import Metric

class Newton(Protocol):
    def trial(self) -> Floats: ...
    def advance(self, loss: float, gradient: Floats) -> bool: ...
    def accepted(self) -> bool: ...
    def converged(self) -> bool: ...
    def divide(self, gradient: Floats) -> Floats: ...

class Hessian(Protocol):
    def solve(self, gradient: Floats) -> Floats: ...
    def newton(
        self, precisions: Floats, start: Floats, tolerance: float, rescales: bool = False
    ) -> Newton: ...

class Design(Protocol):
    def raw_weights(self, weights: Floats) -> NDArray[Any]: ...
    def scores(self, table: NDArray[Any], weights: Floats, job: Job) -> Floats: ...
    def features(self, table: NDArray[Any], job: Job) -> NDArray[Any]: ...
    def grams(
        self, table: NDArray[Any], curvatures: Floats, bounds: list[int], job: Job
    ) -> list[NDArray[Any]]: ...
    def sum_parts(
        self,
        loss: Loss,
        table: NDArray[Any],
        targets: NDArray[Any],
        row_weights: NDArray[Any],
        bounds: list[int],
        weights: Floats,
        models: int,
        job: Job,
    ) -> list[tuple[Floats, Floats, Floats]]: ...

class Precision(Protocol):
    def Design(self, terms: Terms, whitened: bool, job: Job) -> Design: ...
    def Hessian(
        self,
        grams: list[NDArray[Any]],
        shares: Floats,
        level_curvatures: Floats,
        precisions: Floats,
        job: Job,
    ) -> Hessian: ...
    def multiply(
        self, grams: list[NDArray[Any]], steps: NDArray[Any], job: Job
    ) -> list[NDArray[Any]]: ...

single: Precision
double: Precision

def differentiate(
    loss: Loss, scores: Floats, targets: NDArray[Any], job: Job
) -> tuple[Floats, Floats, Floats]: ...
def cross_product(left: NDArray[Any], right: NDArray[Any], job: Job) -> NDArray[np.float32]: ...
def spread_landmarks(
    metric: Metric, table: NDArray[Any], importances: Floats, draws: Floats, job: Job
) -> NDArray[np.float32]: ...
def evidence(
    metric: Metric,
    variances: Floats,
    table: NDArray[Any],
    times: NDArray[Any],
    targets: Floats,
    job: Job,
) -> tuple[float, Floats]: ...
