"""The `yosoi-browser` command. It parses and prints; the work is in `api/`."""
