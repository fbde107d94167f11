"""Who can read the repository, and what must therefore be masked or withheld."""
