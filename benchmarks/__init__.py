"""Each job beside its peer, as whole processes. These are measurements, not tests."""
