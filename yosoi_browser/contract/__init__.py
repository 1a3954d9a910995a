"""What a user asks for: contracts, field types, and how text becomes a typed value."""
