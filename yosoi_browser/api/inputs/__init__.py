"""What a use case is given: options, a contract, and pages by URL, in files or in lists."""
