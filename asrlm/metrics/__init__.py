"""Alignment, word error rate, perplexity and significance."""
