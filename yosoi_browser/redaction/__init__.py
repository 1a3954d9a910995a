"""What a secret is, and the one redactor that stands at every exit. No I/O."""
