"""The values of the essay page's templates, and the state of its scripts."""

from typing import Any

from rhema.argument.feedback import is_doubtful
from rhema.domain.essay import PART_TYPES
from rhema.domain.rubric import add_points
from rhema.domain.submission_name import get_display_names
from rhema.formats.io.jsonl import to_plain
from rhema.projects.essay_drafts import get_previous_ids
from rhema.projects.essay_marking import get_marked_essay, get_suggested_marks, get_unmatched_criteria
from rhema.projects.repository.database import Project
from rhema.report.views.essay import EssayPageView


def load_essay_page(project: Project, number: int) -> dict[str, Any]:
    marked, settings, revision = get_marked_essay(project, number)
    criteria, suggestions = marked.essay.assessment.criteria, {}
    if any(criterion.mark is None for criterion in criteria):
        suggestions = get_suggested_marks(project, number, marked.essay, settings)
    expected = [
        mark for c in criteria if (mark := marked.record.marks.get(c.id, suggestions.get(c.id))) is not None
    ]
    unmatched = get_unmatched_criteria(marked.record, settings)
    state = {
        "essay": marked.essay,
        "status": marked.record.status,
        "revision": revision,
        "drafts": marked.drafts,
        "suggestions": suggestions,
        "reusable_comments": settings.reusable_comments,
        "has_unmatched_criteria": bool(unmatched),
    }
    return {
        "state": to_plain(state),
        "view": EssayPageView(marked.essay),
        "marked": marked,
        "settings": settings,
        "suggestions": suggestions,
        "suggested_total": add_points(expected) if suggestions and len(expected) == len(criteria) else None,
        "unmatched": unmatched,
        "previous_names": get_display_names(get_previous_ids(project)),
        "part_types": PART_TYPES,
        "is_doubtful": is_doubtful,
    }
