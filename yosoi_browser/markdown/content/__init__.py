"""Which of a page's blocks are its main content."""
