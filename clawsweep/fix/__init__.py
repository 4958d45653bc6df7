"""Fixing findings: asking for a patch, validating or undoing it, and committing or proposing it."""
