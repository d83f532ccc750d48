"""Data and contracts that every other layer shares."""
