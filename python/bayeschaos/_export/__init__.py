"""A model as code that runs without this package."""
