"""A contract and selectors against a page: values, verification and verdicts. No I/O."""
