"""The one GitHub client."""
