"""Features: the terms of the total that are measured on the text."""
