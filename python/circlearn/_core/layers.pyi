from circlearn.base import Floats, Job

def apply(
    rows: Floats,
    layers: list[tuple[Floats, Floats | None]],
    scaling: tuple[Floats, Floats] | None,
    job: Job,
) -> Floats:
    """((rows − center) × factor) @ weights + bias for each layer, with ReLUs between.

    `scaling` is (center, factor). Raises OverflowError unless the result is finite.
    """
