"""From features to one answer, or to a refusal."""
