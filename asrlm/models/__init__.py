"""Everything that gives a sentence a probability."""
