"""Prolific, through its API: drafts, submissions beside runs, approvals and bonuses."""
