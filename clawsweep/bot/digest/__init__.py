"""The daily digest of the issues and pull requests that need a maintainer. `run` is its entry point."""
