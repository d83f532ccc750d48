"""Speech-recognition decoding with language-model rescoring."""

__version__ = "0.1.0"
