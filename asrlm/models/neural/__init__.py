"""Networks that asrlm trains itself. Only `settings` and `loading` import without torch."""
