"""Pretrained transformers as scorers. Only `settings` and `written_form` work without torch."""
