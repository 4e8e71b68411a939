from importlib.util import find_spec

import pytest
from sklearn.utils import estimator_checks

from circlearn import (
    CircularEncoder,
    DirectionalLogisticRegression,
    DirectionalMLPClassifier,
    VonMisesNB,
)

MODELS = [
    CircularEncoder(),
    CircularEncoder({0: 5}),
    VonMisesNB(),
    DirectionalLogisticRegression(tol=1e-10),
]
if find_spec("torch"):
    MODELS.append(DirectionalMLPClassifier(hidden_layer_sizes=16, learning_rate=0.05, max_iter=20))


def expected_failures(model):
    if not isinstance(model, DirectionalMLPClassifier):
        return {}
    reason = "Batches, their statistics and dropout are drawn by row, not by weight."
    return {"check_sample_weight_equivalence_on_dense_data": reason}


@estimator_checks.parametrize_with_checks(MODELS, expected_failed_checks=expected_failures)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("model", MODELS)
def test_column_names(model):
    estimator_checks.check_dataframe_column_names_consistency(type(model).__name__, model)


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
    ],
)
def test_the_encoder_s_output(check):
    check("CircularEncoder", CircularEncoder({0: 5}))
