"""Back-off n-gram models: counting, smoothing and scoring."""
