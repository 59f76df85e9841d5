"""What would go wrong for a participant, found out before anyone is paid."""
