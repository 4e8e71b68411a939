"""What every estimator shares: saving, all-or-nothing fits, labels, weights, threads, progress."""

from .arrays import Floats, Ints
from .estimator import Classifier, Estimator, all_or_nothing, public
from .jobs import Job, count_threads, job_part, start_job
from .parameters import check_choice, check_flag, check_integer, check_number, check_share
from .targets import Targets, read_sample_weight, read_targets

__all__ = [
    "Classifier",
    "Estimator",
    "Floats",
    "Ints",
    "Job",
    "Targets",
    "all_or_nothing",
    "check_choice",
    "check_flag",
    "check_integer",
    "check_number",
    "check_share",
    "count_threads",
    "job_part",
    "public",
    "read_sample_weight",
    "read_targets",
    "start_job",
]
