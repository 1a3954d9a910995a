"""One file for each subcommand, which imports its work late so that `--help` is quick."""
