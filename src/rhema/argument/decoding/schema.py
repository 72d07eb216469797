"""A schema says which graphs the decoder may return."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from rhema.argument.decoding import forest
from rhema.argument.decoding.program import ConstraintRow, Program


@dataclass(frozen=True)
class Schema:
    #: The constraints. They are the only ones: even "one type a candidate" is the schema's to say.
    rows: Callable[[Program], Iterable[ConstraintRow]]
    #: For constraints too many to list: given every variable's value, rows that forbid what is wrong there.
    cuts: Callable[[Program, Sequence[float]], Iterable[ConstraintRow]] | None = None
    #: Turns any values, even fractional or all 0, into the variables of a valid graph. Used when time is up.
    repair: Callable[[Program, Sequence[float]], set[int]] | None = None
    #: Whether claims' edges follow from `Candidate.against`, rather than from links.
    derives_stance: bool = False


#: No overlaps, no cycles, one parent a premise in any paragraph, and nothing forced to exist.
FOREST = Schema(forest.generate_rows, forest.generate_cycle_cuts, forest.repair_solution, derives_stance=True)
