"""The models that the directional SVMs are compared with."""
