"""Draws in, numbers out."""

from course.diagnostics.correlation import autocorrelation

__all__ = ["autocorrelation"]
