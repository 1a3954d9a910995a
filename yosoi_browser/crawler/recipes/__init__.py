"""How a page's records follow from its JSON calls: learning that, and applying it. No I/O."""
