"""Whether, when and how often a host is asked."""
