"""Learning a field from several pages of one template."""
