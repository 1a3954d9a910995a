"""URLs, routes, headers, requests and their answers, as plain values. No I/O."""
