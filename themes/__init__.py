"""The built-in themes: templates, style sheets, scripts and strings."""
