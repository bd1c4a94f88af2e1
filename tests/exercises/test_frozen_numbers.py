"""Worked notebooks hold answers to personal numbers, so those numbers must never change.

For a new question, add the digest that this test reports. Never edit an old one.
"""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from course import Assignment
from course.exercises import assignments

FROZEN = json.loads(Path(__file__).with_name("frozen_numbers.json").read_text())


def digests(name):
    found = {}
    for key, question in assignments.questions(name).items():
        if question.data:
            numbers = [Assignment(name, student).data(key) for student in ("s1", "Muñoz", "山田")]
            text = json.dumps(numbers, default=lambda value: np.asarray(value).tolist())
            found[key] = hashlib.sha256(text.encode()).hexdigest()[:12]
    return found


@pytest.mark.parametrize("name", assignments.names())
def test_personal_numbers_are_as_they_were_released(name):
    assert digests(name) == FROZEN[name]
