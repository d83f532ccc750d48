"""Combining a recogniser's scores with language models, and tuning the weights."""
