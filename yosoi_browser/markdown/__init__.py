"""A page's main content as Markdown. No I/O."""
