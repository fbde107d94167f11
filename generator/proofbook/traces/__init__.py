"""Readers for other tools' runs, one module a format."""
