"""The intake lane: it labels new issues and redirects those that belong elsewhere. `run` is its entry point."""
