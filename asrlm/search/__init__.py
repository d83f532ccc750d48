"""Finds the text with the highest total, and the weights of the total's terms."""
