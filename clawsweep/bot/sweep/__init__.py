"""The sweep lane: it reviews the backlog and closes the few items that pass every guard. `run` is its entry point."""
