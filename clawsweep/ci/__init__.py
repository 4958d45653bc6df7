"""Reviewing in CI: the event, the job and its summary."""
