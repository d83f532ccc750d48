"""Context-free grammars: checks, parsing, sampling, training, and use as a language model."""
