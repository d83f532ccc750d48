"""Shallow fusion: features that read a text as a beam search spells it."""
