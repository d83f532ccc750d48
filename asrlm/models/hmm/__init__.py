"""A language model of hidden word classes."""
