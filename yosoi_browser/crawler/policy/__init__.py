"""Which tier loads a page, and when its result is believed."""
