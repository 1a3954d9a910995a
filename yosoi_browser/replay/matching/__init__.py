"""Which recorded exchange answers a request."""
