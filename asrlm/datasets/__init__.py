"""Public data for the recipes: downloading, checking and sampling it."""
