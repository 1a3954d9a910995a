"""The use cases, as functions with typed results. They log, and print nothing."""
