"""The first-meeting benchmark: a new user's jobs on applications that the product has not met."""
