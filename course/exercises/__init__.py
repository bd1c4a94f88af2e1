"""Questions, personal data, answer checks and hints."""

from course.exercises.assignment import Assignment
from course.exercises.reading import WrongAnswerError

__all__ = ["Assignment", "WrongAnswerError"]
