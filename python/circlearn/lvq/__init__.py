"""Learning vector quantization on real vectors, complex vectors and series."""
