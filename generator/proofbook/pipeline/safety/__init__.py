"""What may be shown, and what must be kept out of git."""
