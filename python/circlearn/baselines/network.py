"""Trains the perceptron. The only code that imports PyTorch."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..base import Floats, Job, Targets
from .softmax import count_outputs

# Batch normalisation squares its inputs in single precision.
_LARGEST_INPUT = 1e15
_VARIANCE_FLOOR = 1e-5
_ROWS_FOR_STATISTICS = 4096
_COUNTING = threading.Lock()
_thread_counts: list[int] = []  # what to restore, once for each fit under way


class Settings(NamedTuple):
    hidden_sizes: list[int]
    dropout: float
    alpha: float
    learning_rate: float
    batch_size: int
    max_epochs: int
    tol: float
    patience: int


class _Network:
    """All randomness comes from `rng`, so a fit neither reads nor moves PyTorch's global seed."""

    def __init__(self, sizes: list[int], dropout: float, rng: np.random.Generator) -> None:
        self.rng, self.dropout = rng, dropout
        starts = (rng.uniform(-1, 1, shape) / math.sqrt(shape[0]) for shape in pairwise(sizes))
        self.weights = [
            torch.tensor(start, dtype=torch.float32, requires_grad=True) for start in starts
        ]
        self.gains = [
            torch.ones(size, dtype=torch.float32, requires_grad=True) for size in sizes[1:-1]
        ]
        self.shifts = [
            torch.zeros(size, dtype=torch.float32, requires_grad=True) for size in sizes[1:]
        ]

    def training_scores(self, batch: Tensor) -> Tensor:
        for weight, gain, shift in zip(self.weights, self.gains, self.shifts, strict=False):
            batch = functional.batch_norm(
                batch @ weight, None, None, gain, shift, training=True, eps=_VARIANCE_FLOOR
            ).relu_()
            if self.dropout:
                kept = self.rng.random(batch.shape, np.float32) >= self.dropout
                batch = batch * torch.from_numpy(kept / np.float32(1 - self.dropout))
        return torch.addmm(self.shifts[-1], batch, self.weights[-1])

    @torch.no_grad()
    def fold(self, sample: Tensor) -> tuple[list[Floats], list[Floats]]:
        """Plain dense layers, normalised by the statistics of `sample` without dropout."""
        coefs, intercepts = [], []
        for weight, gain, shift in zip(self.weights, self.gains, self.shifts, strict=False):
            sample = sample @ weight
            mean = sample.mean(dim=0)
            sample -= mean
            factor = gain / torch.sqrt(sample.square().mean(dim=0) + _VARIANCE_FLOOR)
            coefs.append(weight * factor)
            intercepts.append(shift - mean * factor)
            sample = sample.mul_(factor).add_(shift).relu_()
        return (
            [coef.double().numpy() for coef in (*coefs, self.weights[-1])],
            [intercept.double().numpy() for intercept in (*intercepts, self.shifts[-1])],
        )


@contextmanager
def _one_thread() -> Iterator[None]:
    """Threads gain little on small batches and change the result, and PyTorch's hang after fork."""
    with _COUNTING:
        # While another fit runs, a new thread would read that fit's 1.
        threads = _thread_counts[0] if _thread_counts else torch.get_num_threads()
        _thread_counts.append(threads)
        torch.get_num_threads()  # starts this thread's pool, which would otherwise reset the count
        torch.set_num_threads(1)
    try:
        with torch.inference_mode(False), torch.enable_grad():
            yield
    finally:
        with _COUNTING:
            torch.set_num_threads(_thread_counts.pop())


@_one_thread()
def train(
    features: Floats, targets: Targets, settings: Settings, rng: np.random.Generator, job: Job
) -> tuple[list[Floats], list[Floats], list[float]]:
    """Each layer's coefficients and intercepts, and each epoch's loss."""
    inputs, labels, weights = _weighted_rows(features, targets)
    sizes = [inputs.shape[1], *settings.hidden_sizes, count_outputs(len(targets.classes))]
    network = _Network(sizes, settings.dropout, rng)
    groups: list[dict[str, Any]] = [
        {"params": network.weights, "weight_decay": settings.alpha},
        {"params": network.gains + network.shifts},
    ]
    optimiser = torch.optim.Adam(groups, lr=settings.learning_rate, fused=True)
    batches = max(len(inputs) // settings.batch_size, 1)

    losses: list[float] = []
    best, stalled = math.inf, 0
    while len(losses) < settings.max_epochs and stalled < settings.patience:
        total = 0.0
        for rows in torch.from_numpy(rng.permutation(len(inputs))).tensor_split(batches):
            optimiser.zero_grad()
            loss = _cross_entropy(
                network.training_scores(inputs[rows]), labels[rows], weights[rows]
            )
            torch.autograd.backward(loss)
            optimiser.step()
            total += loss.item()
        if not math.isfinite(total):
            raise ValueError("Training diverged. Lower learning_rate or alpha.")
        losses.append(total / batches)
        stalled = 0 if losses[-1] < best - settings.tol else stalled + 1
        best = min(best, losses[-1])
        if job.report:
            job.report(len(losses) / settings.max_epochs)
    sample = torch.from_numpy(rng.permutation(len(inputs))[:_ROWS_FOR_STATISTICS])
    return *network.fold(inputs[sample]), losses


def _weighted_rows(features: Floats, targets: Targets) -> tuple[Tensor, Tensor, Tensor]:
    """The rows of positive weight, with the weights scaled to a mean of 1."""
    kept = np.flatnonzero(targets.weights)
    features, weights = features[kept], targets.weights[kept]
    if (largest := max(features.max(), -features.min())) > _LARGEST_INPUT:
        raise ValueError(f"X holds {largest:g}, too large to train on. Use scale='standard'.")
    return (
        torch.from_numpy(np.ascontiguousarray(features, dtype=np.float32)),
        torch.from_numpy(targets.labels[kept].astype(np.int64)),
        torch.from_numpy((weights / weights.mean()).astype(np.float32)),
    )


def _cross_entropy(scores: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    if scores.shape[1] == 1:
        return functional.binary_cross_entropy_with_logits(scores[:, 0], labels.float(), weights)
    return (functional.cross_entropy(scores, labels, reduction="none") * weights).mean()
