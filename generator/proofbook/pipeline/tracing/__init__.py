"""Other tools' runs, as pages."""
