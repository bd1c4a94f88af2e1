"""Matplotlib figures from arrays and distributions. Static plots and widgets share the panels."""
