"""What speaks for or against a candidate, each as a number."""
