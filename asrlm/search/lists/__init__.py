"""N-best lists: every hypothesis is scored, and the best one wins."""
