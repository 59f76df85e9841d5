"""Simulated observers, and the rules that tell honest play from the rest."""
