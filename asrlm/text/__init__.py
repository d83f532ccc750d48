"""What a word is: pure functions of strings, on which every other layer agrees."""
