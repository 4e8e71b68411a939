"""One module for each page of docs/benchmarks; `run(settings)` returns the page."""
