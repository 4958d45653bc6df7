"""Reviewing with a model: from a change or features to packets, passes and checked claims."""
