"""Grade boundaries, which turn a total into a grade."""

import re
from dataclasses import dataclass
from itertools import pairwise

from rhema.errors import InputError

#: German scales, in percent: the Abitur's 15 to 0, the grades 1 to 6 that match it, and the IHK's 1 to 6.
SCALES = {
    "15-0": "15=95,14=90,13=85,12=80,11=75,10=70,9=65,8=60,7=55,6=50,5=45,4=40,3=33,2=27,1=20,0=0",
    "1-6": "1=85,2=70,3=55,4=40,5=20,6=0",
    "ihk": "1=92,2=81,3=67,4=50,5=30,6=0",
}
#: Without a unit, boundaries are percentages. If the highest is below this, they may be meant as points.
_MIN_IMPLIED_PERCENT = 50
_SEPARATOR = re.compile(r"[;\n]|,(?=[^,;=\n]*=)")
_BOUNDARY = re.compile(
    r"([^=]{1,30})=\s*(\d{1,6}(?:[.,]\d{1,3})?)\s*(%|p|pts?|points?|marks?|punkte?|be)?", re.IGNORECASE
)


@dataclass(frozen=True)
class Boundaries:
    #: Each grade with the minimum that earns it, in ascending order. The first minimum is 0.
    minimums: tuple[tuple[str, float], ...]
    is_percent: bool = True

    def compute_thresholds(self, points: float) -> list[float]:
        """Return each minimum as a total out of `points`."""
        return [round(value * points / 100, 6) if self.is_percent else value for _, value in self.minimums]

    def get_grade(self, marks: float, points: float) -> str:
        reached_count = sum(round(marks, 6) >= value for value in self.compute_thresholds(points))
        return self.minimums[max(reached_count - 1, 0)][0]

    def is_near_boundary(self, marks: float, points: float) -> bool:
        """Return whether one mark more or less would change the grade."""
        return self.get_grade(min(marks + 1, points), points) != self.get_grade(marks - 1, points)


def parse_boundaries(text: str) -> Boundaries:
    """Parse "A=80,B=65,U=0" (percent), "A=24p,B=18p,U=0" (points), or a key of `SCALES`."""
    text = SCALES.get(text.strip().lower().replace("–", "-"), text)
    minimums, units = [], set()
    for item in filter(None, map(str.strip, _SEPARATOR.split(text))):
        if not (match := _BOUNDARY.fullmatch(item)):
            raise InputError("boundaries.invalid", text=item[:40], scales=list(SCALES))
        minimums.append((" ".join(match[1].split()), float(match[2].replace(",", "."))))
        units |= {match[3] == "%"} if match[3] else set()
    minimums.sort(key=lambda minimum: minimum[1])
    if len(minimums) < 2 or minimums[0][1]:
        raise InputError("boundaries.no_lowest_grade")
    if len(dict(minimums)) < len(minimums) or any(low[1] == high[1] for low, high in pairwise(minimums)):
        raise InputError("boundaries.duplicate")
    highest = minimums[-1][1]
    if len(units) > 1 or (not units and highest < _MIN_IMPLIED_PERCENT):
        raise InputError("boundaries.unit_unclear")
    if False not in units and highest > 100:
        raise InputError("boundaries.above_100", value=highest)
    return Boundaries(tuple(minimums), False not in units)
