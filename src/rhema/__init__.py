"""Read what students write: the argument of an essay, the focus and grade of a short answer.

Names are imported when first used, so that `import rhema` and `rhema --help` are instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rhema.argument.parse import parse_essay, parse_essays
    from rhema.argument.rubric import apply_rubric
    from rhema.domain.answer import Answer
    from rhema.domain.essay import Component, Document, Essay, Feedback, Part, Relation
    from rhema.domain.grade import CriterionResult, Grade
    from rhema.domain.rubric import Rubric
    from rhema.errors import Failure, InputError, ModelError, RhemaError
    from rhema.evaluation import evaluate_essays, evaluate_focus, evaluate_grading
    from rhema.focus.find import Focus, find_foci, find_focus
    from rhema.formats.rubrics import read_rubric
    from rhema.grading.grade import grade, grade_answers
    from rhema.grading.summary import summarise
    from rhema.report.notebook import show

__all__ = [
    "Answer",
    "Component",
    "CriterionResult",
    "Document",
    "Essay",
    "Failure",
    "Feedback",
    "Focus",
    "Grade",
    "InputError",
    "ModelError",
    "Part",
    "Relation",
    "RhemaError",
    "Rubric",
    "apply_rubric",
    "evaluate_essays",
    "evaluate_focus",
    "evaluate_grading",
    "find_foci",
    "find_focus",
    "grade",
    "grade_answers",
    "parse_essay",
    "parse_essays",
    "read_rubric",
    "show",
    "summarise",
]

#: The names that each module defines.
_EXPORTS = {
    "argument.parse": ("parse_essay", "parse_essays"),
    "argument.rubric": ("apply_rubric",),
    "domain.answer": ("Answer",),
    "domain.essay": ("Component", "Document", "Essay", "Feedback", "Part", "Relation"),
    "domain.grade": ("CriterionResult", "Grade"),
    "domain.rubric": ("Rubric",),
    "errors": ("Failure", "InputError", "ModelError", "RhemaError"),
    "evaluation": ("evaluate_essays", "evaluate_focus", "evaluate_grading"),
    "focus.find": ("Focus", "find_foci", "find_focus"),
    "formats.rubrics": ("read_rubric",),
    "grading.grade": ("grade", "grade_answers"),
    "grading.summary": ("summarise",),
    "report.notebook": ("show",),
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("rhema")
    for module_name, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"rhema.{module_name}"), name)
    raise AttributeError(f"module 'rhema' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
