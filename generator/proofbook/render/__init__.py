"""Turns page records that privacy has passed into HTML and markdown."""
