"""The classes of the two classifiers, in the order of their columns."""

from rhema.domain.essay import ComponentType, RelationType

#: Section 4.1.2. The first is "non-argumentative".
COMPONENTS: tuple[ComponentType | None, ...] = (None, "major_claim", "claim", "premise")
NONE, MAJOR_CLAIM, CLAIM, PREMISE = range(4)

#: Section 4.2: no relation, or a type and whether the earlier of the two is its source.
RELATIONS: tuple[tuple[RelationType, bool] | None, ...] = (
    None,
    ("support", True),
    ("attack", True),
    ("support", False),
    ("attack", False),
)
