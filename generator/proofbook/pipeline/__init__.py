"""The only code that orders the steps: read, draft, judge, make safe, render, write."""
