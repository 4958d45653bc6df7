"""Pull requests on GitHub and merge requests on GitLab: reading one, and posting a review on it."""
