"""Playing an archive's trials again, with a model, on the researcher's own machine."""
