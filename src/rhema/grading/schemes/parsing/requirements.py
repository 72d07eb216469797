"""The parts that a rubric's top level names, such as "a conclusion and two improvements"."""

from dataclasses import dataclass

from rhema.grading.schemes.parsing import notation
from rhema.grading.schemes.parsing.clauses import find_sentence_starts
from rhema.grading.schemes.parsing.draft import DraftItem, Section, clean_text
from rhema.grading.schemes.parsing.levels import Level
from rhema.grading.schemes.variants import split_outside_brackets
from rhema.grading.schemes.vocabulary import compile_pattern, get_content_words

_CONJUNCTION = compile_pattern(r",? (?:and|as well as|plus|und|sowie) ")
_COUNT = compile_pattern(
    r"\b(?:at least |mindestens )?(two|three|four|zwei|drei|vier|[2-4])\b(?![- ](?:part|point))"
)
_SUBJECT = compile_pattern(r"""
    (?:the |a |die )?(?:student|response|answer|candidate|antwort)s? (?:must |should |enthält |mentions )?
""")
#: A level with these words describes a quality, which has no parts to count.
_QUALITY = compile_pattern(r"""
    \b(?:demonstrat|thorough|understanding|insight|detailed|coheren|logical|balanced|develop|well-|clear
    |complete|accurate\b|fulfil|fully|excellent|proficient|differenziert|schlüssig|ausführlich|vollständig
    |überzeugend|umfassend|präzise)
""")


@dataclass(frozen=True)
class Requirement:
    text: str
    count: int


def find_requirements(levels: list[Level]) -> list[Requirement]:
    """Return the parts of the top level if they are worth a point each, and otherwise none."""
    top = levels[0]
    if [(level.min_points, level.points) for level in levels] != [(n, n) for n in range(len(levels), 0, -1)]:
        return []
    if _QUALITY.search(top.text):
        return []
    starts = [0, *find_sentence_starts(top.text)]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        sentence = top.text[start:end]
        subject = _SUBJECT.match(sentence)
        parts = split_outside_brackets(sentence[subject.end() if subject else 0 :], _CONJUNCTION)
        requirements = [
            Requirement(
                clean_text(part), int(notation.parse_amount(m[1])) if (m := _COUNT.search(part)) else 1
            )
            for part in parts
        ]
        if 1 < top.points == sum(each.count for each in requirements) and all(" " in part for part in parts):
            return requirements
    return []


def _get_stems(text: str) -> set[str]:
    return {word[:6] for word in get_content_words(text) if len(word) > 3}


def _create_items(requirement: Requirement) -> list[DraftItem]:
    """Return one item for each of the `count` things that `requirement` asks for."""
    if requirement.count == 1:
        return [DraftItem(requirement.text, points=1.0, is_description=True)]
    return [
        DraftItem(_COUNT.sub(f"{count}+", requirement.text, count=1), points=1.0, is_description=True)
        for count in range(1, requirement.count + 1)
    ]


def create_requirement_sections(requirements: list[Requirement], content: list[DraftItem]) -> list[Section]:
    """Return a capped section for each requirement: the `content` under its heading, or its own wording.

    The result is empty if some of `content` belongs to no requirement.
    """
    sections = [Section(max_points=float(requirement.count)) for requirement in requirements]
    headings = list(dict.fromkeys(item.heading for item in content))
    # Headings such as "Black" and "White" are variants of an answer, not its parts.
    are_parts = any(
        _get_stems(heading) & _get_stems(each.text) for heading in headings for each in requirements
    )
    for item in content:
        overlaps = [len(_get_stems(item.heading) & _get_stems(each.text)) for each in requirements]
        if overlaps.count(max(overlaps)) == 1:
            sections[overlaps.index(max(overlaps))].items.append(item)
        elif are_parts and len(headings) == len(requirements):
            sections[headings.index(item.heading)].items.append(item)
        else:
            return []
    for section, requirement in zip(sections, requirements, strict=True):
        if 0 < len(section.items) < requirement.count:
            return []
        section.items = section.items or _create_items(requirement)
    return sections
