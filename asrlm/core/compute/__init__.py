"""Flat arrays, compiled loops, and the memory and machines that they run on."""
