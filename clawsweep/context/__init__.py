"""The code outside a change that a model is shown with it."""
