"""The rows of `bench.speed`. Each prepares what it needs, so any of them can run alone."""
