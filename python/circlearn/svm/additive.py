"""What the models that add up one term for each column share."""

import numpy as np

from ..base import Floats
from .overflow import check_trained
from .pairwise import PairwiseSVC


class AdditiveSVC(PairwiseSVC):
    """Scores are `intercept_` + linear columns · `coef_` + one term for each periodic column.

    An unknown angle adds 0, so scoring a table with a single known column gives that column's term.
    Solvers see centred linear columns, to keep their digits; `intercept_` is for uncentred ones.
    """

    def _set_linear_part(self, coef: Floats, centred_intercept: Floats) -> None:
        intercept = check_trained(centred_intercept - coef @ self.columns_["centre"])
        self.coef_, self.intercept_ = np.ascontiguousarray(coef), intercept

    def _linear_part(self) -> tuple[Floats, Floats]:
        return self.coef_, self.intercept_ + self.coef_ @ self.columns_["centre"]
