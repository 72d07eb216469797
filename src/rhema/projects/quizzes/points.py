"""Points as a teacher types them."""

from rhema.domain.amount import parse_amount
from rhema.errors import InputError

MAX_POINTS = 1000


def parse_points(text: str) -> float | None:
    """Return the number in `text`, such as "1,5" or "1½", or None unless it is from 0 to `MAX_POINTS`."""
    try:
        points, denominator = parse_amount(text.strip(), "points")
    except InputError:
        return None
    return points if not denominator and 0 <= points <= MAX_POINTS else None
