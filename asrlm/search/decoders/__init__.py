"""Searches that run a network's decoder at every step: Whisper's, and a transducer's."""
