"""One file per format: bytes to core types and back, changing only sign and log base."""
