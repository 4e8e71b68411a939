"""Reading series and vectors, real or complex, and turning series into coefficients."""
