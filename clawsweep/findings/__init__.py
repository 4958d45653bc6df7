"""Findings: their identity, their place in the code now, and their status."""
