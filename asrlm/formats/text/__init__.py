"""Text to train on or to measure: lines, prose, tables and lists of words."""
