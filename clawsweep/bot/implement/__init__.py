"""The implement lane: it turns a vetted issue into one pull request. `run` is its entry point."""
