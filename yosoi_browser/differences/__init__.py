"""How two values or two texts differ, apart from where a secret stood. No I/O."""
