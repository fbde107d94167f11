"""Kettle Lane Tea. All money is in pence."""
