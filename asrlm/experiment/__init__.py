"""Recipes, their cached stages, and the comparison that they end in."""
