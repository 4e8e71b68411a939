"""The kernels: their formulas, landmarks and matrices, and the models that they make."""
