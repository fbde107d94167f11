"""Readers and writers for what a delivery leaves: maps, runs, reports, logs and pictures."""
