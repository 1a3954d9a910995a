"""Which selectors serve a page, when to learn new ones, and the records that they give."""
