"""The tables that come with the course, and a reader for your own."""

from course.datasets.bundled import describe, load, names
from course.datasets.reading import read

__all__ = ["describe", "load", "names", "read"]
