"""Choosing an SVM's kernel, κ and C by cross-validation."""
