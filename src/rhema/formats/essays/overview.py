"""The class overview: a CSV row for each essay."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import IO

from rhema.argument.parts import get_thesis
from rhema.domain.essay import Essay
from rhema.domain.rubric import get_assessment
from rhema.domain.submission_name import get_student_name
from rhema.errors import Failure
from rhema.formats.tables.csv_writer import write_csv
from rhema.report.drafts import count_revisions
from rhema.report.labels import get_roles
from rhema.spill import collect_items
from rhema.text.words import find_words

_ROLE_COLUMNS = {
    "claims": "claim",
    "counter_claims": "counter",
    "support": "support",
    "objections": "attack",
    "rebuttals": "rebuttal",
}
_COLUMNS = (
    *("id", "student", "language", "words", "thesis", *_ROLE_COLUMNS, "feedback_kinds", "feedback", "error"),
    *("parts", "strengths"),
)


def write_overview(results: Iterable[Essay | Failure], stream: IO[bytes]) -> None:
    """The columns of rubrics and second drafts are added only if an essay has them."""
    records = collect_items(map(_create_record, results))
    columns = list(dict.fromkeys(chain(_COLUMNS, chain.from_iterable(records))))
    write_csv(chain([columns], ([record.get(column) for column in columns] for record in records)), stream)


def _create_record(result: Essay | Failure) -> dict[str, str | float | None]:
    record: dict[str, str | float | None] = {"id": result.id, "student": get_student_name(result.id)}
    if isinstance(result, Failure):
        return record | {"error": result.error}
    counts: Counter[str] = Counter(get_roles(result).values())
    thesis, assessment = get_thesis(result), get_assessment(result)
    record |= {
        "language": result.language,
        "words": len(find_words(result.text)),
        "thesis": " ".join(thesis.text.split()) if thesis else "",
        **{column: counts[role] for column, role in _ROLE_COLUMNS.items()},
        "feedback_kinds": " ".join(dict.fromkeys(point.kind for point in result.feedback)),
        "feedback": "\n".join(point.message for point in result.feedback),
        "parts": " ".join(part.type for part in result.parts),
        "strengths": "\n".join(point.message for point in result.strengths),
    }
    if assessment.criteria:
        record |= {f"mark: {criterion.name}": criterion.mark for criterion in assessment.criteria}
        record |= {"total": assessment.total, "max_points": assessment.max_points, "grade": assessment.grade}
    if result.revisions is not None:
        record |= {f"sentences_{name}": count for name, count in count_revisions(result).items()}
        for status in ("addressed", "open"):
            points = (point for point in result.previous_feedback or () if point.status == status)
            record[f"feedback_{status}"] = "\n".join(point.message for point in points)
    return record
