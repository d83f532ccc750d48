"""Sound in, a network's output out."""
