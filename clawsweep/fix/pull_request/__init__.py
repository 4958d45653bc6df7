"""Opening a pull request that holds exactly one patch."""
