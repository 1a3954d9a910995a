"""How large a page may be. Past these a capture is cut short and marked `truncated`."""

MOST_ELEMENTS = 250_000
MOST_CHARACTERS = 32_000_000
MOST_DEPTH = 1000
MOST_ELEMENTS_WITH_ROLES = 100_000  # beyond this the accessibility layer is absent
