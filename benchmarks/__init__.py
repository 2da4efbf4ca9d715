"""whomto beside its peers, in one run, on the same input and threads. See `python -m benchmarks --help`."""
