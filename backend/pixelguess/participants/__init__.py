"""Who came, who counts and why, and what they are paid."""
