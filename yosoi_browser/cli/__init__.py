"""The `yosoi-browser` command. One file for each subcommand, which imports its work late."""
