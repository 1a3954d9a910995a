"""`extract`: a crawl that is fed from the pages that an earlier one has kept."""
