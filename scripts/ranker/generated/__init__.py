"""Pages that are made up from a seed, for the kinds of field and layout that labelled ones lack."""
