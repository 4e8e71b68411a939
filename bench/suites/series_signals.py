"""Default FourierGMLVQ beside aeon's MiniRocket, on simulated vibration and radio signals."""

from typing import Any

import numpy as np

from circlearn import FourierGMLVQ
from circlearn.base import count_threads

from ..harness import Check, Report, Settings, table
from ..series import SeriesSplit
from ..series_peers import Peer, absent, start_peer
from ..signals import bearing_faults, radio_modulations

RECIPES: dict[str, dict[str, Any]] = {
    "Defaults": {},
    "`shift_invariant=True`": {"shift_invariant": True},
    "`statistics=False`": {"statistics": False},
}


def minirocket(peer: Peer, split: SeriesSplit) -> float:
    if np.iscomplexobj(split.X_train):
        train, test = (np.stack([X.real, X.imag], axis=1) for X in (split.X_train, split.X_test))
        split = split._replace(X_train=train, X_test=test)
    return peer.measure(split, {"n_jobs": count_threads(None), "random_state": 0})["accuracy"]


def run(settings: Settings) -> Report:
    size = {"cases": 24} if settings.quick else {}
    rows, checks = [], []
    with start_peer("aeon") as peer:
        for split in (bearing_faults(**size), radio_modulations(**size)):
            ours = [split.accuracy(FourierGMLVQ(**options)) for options in RECIPES.values()]
            rows.append([split.name, *(f"{value:.1f}" for value in ours), ""])
            if peer is not None:
                theirs = minirocket(peer, split)
                rows[-1][-1] = f"{theirs:.1f}"
                checks.append(
                    Check(split.name, f"{theirs:.1f}%", f"{ours[0]:.1f}%", ours[0] >= theirs)
                )
    note = f"MiniRocket is {peer.name}'s, with I and Q as two channels." if peer else absent("aeon")
    page = f"""
# Simulated vibration and radio signals

Test accuracy in percent, on as many new signals as were trained on. `bench/signals.py` makes them.
The modulation features were designed for signals of these kinds, and real ones are harder.

- **Bearing faults**: 400 cases of 2,048 steps. Healthy, or with a fault of the outer race, the
  inner race or a ball, whose impacts ring a resonance under noise.
- **Radio modulations**: 600 cases of 512 complex steps. BPSK, QPSK, 8-PSK, 16-QAM, 4-PAM and FSK at
  10 to 20 dB, with unknown timing, phase and frequency offset.

{table(["Signals", *RECIPES, "MiniRocket"], rows)}

{note}
"""
    return Report(page, checks)
