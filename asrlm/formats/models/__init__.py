"""The files of language models and networks."""
