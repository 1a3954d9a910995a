"""Pages that stand in for the one that was asked for: notices and gates."""
