"""Readers of other tools' runs. They never write to what they read."""
