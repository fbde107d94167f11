"""Readers for what people write: the backlog, specs and settings."""
