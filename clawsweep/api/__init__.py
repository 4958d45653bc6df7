"""The calls that every front end uses."""
