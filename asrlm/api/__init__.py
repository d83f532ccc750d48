"""The public functions: they take paths, strings or objects, and call the layers below."""
