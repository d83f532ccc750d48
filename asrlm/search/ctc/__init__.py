"""CTC emissions: a prefix beam search over the frames."""
