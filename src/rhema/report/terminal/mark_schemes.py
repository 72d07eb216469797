"""How a mark scheme was parsed, as lines of text."""

from collections.abc import Iterator, Sequence

from rhema.domain.mark_scheme import ChoiceCriterion, Criterion, LevelCriterion, MarkScheme, NumericCriterion
from rhema.i18n import Message, format_number, translate
from rhema.text.printable import sanitize_terminal_text

_LIST_FIELDS = ("accepted_texts", "rejected_texts", "ignored_texts", "required_ids", "implied_by_ids")
_FLAG_FIELDS = (
    "requires_exact_spelling",
    "requires_unit",
    "may_overlap",
    "accepts_unlisted",
    "has_alternative_groups",
)


def _describe_fields(record: MarkScheme | Criterion) -> Iterator[str]:
    yield from (Message(f"schemes.{name}") for name in _FLAG_FIELDS if getattr(record, name, False))
    for name in ("cap_if_met", "cap_if_absent"):
        if (cap := getattr(record, name, None)) is not None:
            yield Message(f"schemes.{name}", points=Message("schemes.points", n=cap))
    for name in (*_LIST_FIELDS, "notes", "unparsed_texts"):
        yield from (Message(f"schemes.{name}", text=text) for text in getattr(record, name, ()))


def _describe_criterion(criterion: Criterion, language: str) -> Iterator[tuple[int, str]]:
    points = translate(Message("schemes.points", n=criterion.points), language)
    if isinstance(criterion, LevelCriterion) and criterion.min_points < criterion.points:
        points = f"{format_number(criterion.min_points, language)}–{points}"
    kind = translate(Message(f"schemes.kind_{criterion.kind}"), language)
    yield 2, f"{criterion.id}. {criterion.text} [{kind}, {points}]"
    if isinstance(criterion, NumericCriterion) and criterion.kind == "number":
        bounds = dict.fromkeys(
            format_number(v, language, ".12g") for v in (criterion.minimum, criterion.maximum)
        )
        yield 3, Message("schemes.value", text=f"{' … '.join(bounds)} {criterion.unit}")
    if isinstance(criterion, ChoiceCriterion):
        yield from (
            (3, f"{letter}) {text}")
            for letter, text in criterion.options
            if text and letter in criterion.correct_letters
        )
    yield from ((3, line) for line in _describe_fields(criterion))


def _describe_scheme(scheme: MarkScheme, language: str) -> Iterator[tuple[int, str]]:
    for group in scheme.criterion_groups:
        if group.points_by_count:
            yield 1, Message("schemes.points_by_count", points=group.points_by_count)
        elif not group.max_points:
            is_condition = all(criterion in scheme.cap_criteria for criterion in group.criteria)
            yield 1, Message("schemes.conditions" if is_condition else "schemes.evidence")
        elif len(scheme.criterion_groups) > 1 or group.max_points < sum(c.points for c in group.criteria):
            yield 1, Message("schemes.cap", points=Message("schemes.points", n=group.max_points))
        for criterion in group.criteria:
            yield from _describe_criterion(criterion, language)
    yield from ((1, line) for line in _describe_fields(scheme))


def format_question_schemes(
    question: str, points: float, schemes: Sequence[MarkScheme], language: str
) -> str:
    """Return the text that shows the alternative `schemes` of one question."""
    lines = [(0, f"{question} [{translate(Message('schemes.points', n=points), language)}]")]
    for index, scheme in enumerate(schemes):
        lines += [(1, Message("schemes.alternative"))] if index else []
        lines += _describe_scheme(scheme, language)
    lines += [] if schemes else [(1, Message("schemes.no_reference"))]
    texts = [(depth, translate(text, language).strip().replace("\n", " ⏎ ")) for depth, text in lines]
    return "".join(f"{'  ' * depth}{sanitize_terminal_text(text)}\n" for depth, text in texts)
