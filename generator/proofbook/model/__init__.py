"""The frozen records that pass between steps."""
