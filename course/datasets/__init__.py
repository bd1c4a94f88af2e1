"""The tables that come with the course."""

from course.datasets.bundled import describe, load, names

__all__ = ["describe", "load", "names"]
