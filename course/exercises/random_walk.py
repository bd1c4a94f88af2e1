"""What is known exactly about a random walk, for the questions on tuning one."""

import math


def acceptance_rate(scale: float, sd: float) -> float:
    """In the long run, for normal steps of this scale on a normal target with this sd."""
    return 2 / math.pi * math.atan2(2 * sd, scale)
