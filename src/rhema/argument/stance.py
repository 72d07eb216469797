"""The convention that a claim's stance is its edge to the first major claim."""

from collections.abc import Sequence

from rhema.domain.essay import Component, Relation


def derive_stance_edges(components: Sequence[Component]) -> list[Relation]:
    """Return the edges that the claims' stances imply, for components in text order."""
    thesis = next((c for c in components if c.type == "major_claim"), None)
    if thesis is None:
        return []
    return [Relation(c.id, thesis.id, c.stance) for c in components if c.type == "claim" and c.stance]
