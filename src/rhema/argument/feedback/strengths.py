"""The rules that find what an essay does well."""

from collections.abc import Iterator

from rhema.argument.feedback.next_steps import MIN_EVIDENCE_WORD_COUNT
from rhema.argument.feedback.view import EssayView, Point, count_words
from rhema.argument.parts import link_parts
from rhema.domain.essay import Part


def find_strengths(view: EssayView) -> Iterator[Point]:
    """Yield the best example of each kind of strength, the most valuable kind first."""
    parts = view.essay.parts

    def find_best(kind: str, examples: list[tuple[Part, ...]]) -> Iterator[Point]:
        """The first part of each example is quoted."""

        def get_confidence(example: tuple[Part, ...]) -> float:
            return min(map(view.get_confidence, example))

        if best := max(examples, key=get_confidence, default=None):
            components = [component for part in best for component in view.members[part]]
            yield Point(kind, components, {"passage": view.quote_part(best[0])}, get_confidence(best))

    answered = [
        (parts[target], part)
        for part, target in zip(parts, link_parts(parts, view.layout), strict=True)
        if part.type == "rebuttal" and target is not None
    ]
    supported: list[tuple[Part, ...]] = [
        (part, longest)
        for part in view.get_parts("claim")
        if (claim := view.get_main_component(part))
        and (longest := max(view.get_evidence(claim), key=lambda evidence: len(evidence.text), default=None))
        and count_words(longest.text) >= MIN_EVIDENCE_WORD_COUNT
    ]
    if view.thesis:
        yield from find_best("answered_counter_argument", list(answered))
    yield from find_best("supported_claim", supported)
    if view.thesis:
        positions = [part for part in view.get_parts("position") if view.thesis in view.members[part]]
        yield from find_best("clear_position", [(part,) for part in positions])
    if not answered:
        yield from find_best("counter_argument", [(part,) for part in view.get_parts("counterclaim")])
    if view.is_essay:
        yield from find_best("conclusion", [(part,) for part in view.get_parts("conclusion")[-1:]])
    yield from find_best("lead", [(part,) for part in view.get_parts("lead")])
    if not supported:
        yield from find_best(
            "evidence", [(p,) for p in view.get_parts("evidence") or view.get_parts("claim")]
        )
