"""What a language model offers, and the arrays that each kind is made of."""
