"""From numbers of guesses to entropy bounds and their intervals."""
