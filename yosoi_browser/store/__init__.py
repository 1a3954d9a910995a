"""The `.yosoi/` folder: selector cache, atoms, statistics and logs."""
