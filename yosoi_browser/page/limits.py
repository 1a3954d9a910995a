"""How large a page may be. Past these a capture is cut short and marked `truncated`."""

MAX_ELEMENTS = 250_000
MAX_CHARACTERS = 32_000_000
MAX_DEPTH = 1000
MAX_ELEMENTS_WITH_ROLES = 100_000  # beyond this the accessibility layer is absent
