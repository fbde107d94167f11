"""Turns what a coding agent left behind into a verdict you can trust and one page you can send."""

__version__ = "0.1.0"
