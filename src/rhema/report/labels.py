"""The roles of an argument's components, and their names in the essay's language."""

from collections.abc import Mapping
from typing import Literal

from rhema.argument.parts import get_implied_part_types, get_thesis
from rhema.domain.essay import Essay
from rhema.i18n import load_messages

Role = Literal["thesis", "restated", "claim", "counter", "support", "attack", "rebuttal"]

LABELS: Mapping[str, Mapping[str, str]] = {
    language: {key: entry[language] for key, entry in load_messages("essay_label").items()}
    for language in ("en", "de")
}
_ROLES_BY_PART_TYPE: Mapping[str, Role] = {"claim": "claim", "evidence": "support", "rebuttal": "rebuttal"}


def get_labels(essay: Essay) -> Mapping[str, str]:
    return LABELS.get(essay.language, LABELS["en"])


def get_roles(essay: Essay) -> dict[str, Role]:
    """Return each component's role by id: its type, and its side on the thesis."""
    thesis, part_types = get_thesis(essay), get_implied_part_types(essay)
    result: dict[str, Role] = {}
    for component in essay.components:
        part_type = part_types[component.id]
        if part_type == "position":
            result[component.id] = "thesis" if component == thesis else "restated"
        elif part_type == "counterclaim":
            result[component.id] = "counter" if component.type == "claim" else "attack"
        else:
            result[component.id] = _ROLES_BY_PART_TYPE[part_type]
    return result
