"""Pretrained transformers as scorers. Only `settings` and `loading` work without torch."""
