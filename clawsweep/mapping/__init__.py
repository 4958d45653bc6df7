"""Divides a repository into features, with the help of the mapper of each ecosystem."""
