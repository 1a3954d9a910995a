"""Which URLs a crawl has met, and which of them it visits."""
