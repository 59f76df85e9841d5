"""Researchers' own models: their uploaded probabilities, and how they rank against people."""
