"""The models that the directional SVMs are compared with, and an encoder for any other."""
