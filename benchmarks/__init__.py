"""Measurements. Each module is run by hand with `python -m`; docs/figures.md has the results."""
