"""The C++ core, built once per instruction set. The widest that this processor runs is loaded."""

import os
from importlib import import_module
from importlib.util import find_spec

from ._cpu import supported_levels

LEVELS = [level for level in supported_levels() if find_spec(f"{__name__}._{level}")]
LEVEL = os.environ.get("CIRCLEARN_ISA") or next(iter(LEVELS), "baseline")
if LEVEL not in LEVELS:
    raise ImportError(
        f"The core cannot load for {LEVEL!r}; this build and processor offer {LEVELS}. Unset "
        "CIRCLEARN_ISA, or build with more CIRCLEARN_LEVELS."
    )

_module = import_module(f"{__name__}._{LEVEL}")


globals().update({name: topic for name, topic in vars(_module).items() if name[0] != "_"})
