"""The benchmark of review quality, on bugs that really shipped."""
