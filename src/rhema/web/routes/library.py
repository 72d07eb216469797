"""The library over HTTP. It takes and returns the objects of the command line's JSON, and stores nothing."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BeforeValidator, TypeAdapter, ValidationError, create_model

from rhema.argument.parse import parse_essays
from rhema.domain.essay import Essay
from rhema.domain.grade import Grade
from rhema.domain.records import to_answers
from rhema.errors import Failure, InputError
from rhema.focus.find import Focus, find_foci
from rhema.formats.essays.writer import to_record
from rhema.formats.io.jsonl import read_records
from rhema.grading.grade import grade_answers
from rhema.grading.review import DEFAULT_AGREEMENT
from rhema.i18n import Message
from rhema.serialization import load_record
from rhema.text.language import Language
from rhema.web.error_responses import describe_validation_errors
from rhema.web.routes.common import Service, json_response

router = APIRouter(prefix="/api", tags=["library"])


def _scalar_to_text(value: Any) -> Any:
    return "" if value is None else json.dumps(value) if isinstance(value, int | float) else value


#: A JSON number or boolean counts as its text, and null as a blank.
Text = Annotated[str, BeforeValidator(_scalar_to_text)]


@dataclass(kw_only=True)
class EssayInput:
    text: str
    id: Text = ""
    language: Language | None = None


@dataclass(kw_only=True)
class FocusInput:
    question: Text
    answer: Text
    id: Text = ""
    student: Text = ""


@dataclass(kw_only=True)
class GradeInput(FocusInput):
    reference: Text | list[Text]
    context: Text = ""
    points: float | None = None
    mark: float | None = None
    marked_by: Literal["model", "teacher"] | None = None

    def __post_init__(self) -> None:
        if self.marked_by == "model":  # A grade that is sent back must not pass for the teacher's.
            self.mark = None


# In a response, the error of a `Failure` is plain text.
_FAILURE_SCHEMA: Any = create_model("Failure", id=str, error=str)


def _describe_route(input_type: type, output_type: Any) -> dict[str, Any]:
    """Items are validated one by one, so that a bad item fails alone. FastAPI cannot infer that schema."""
    schema = TypeAdapter(input_type).json_schema()
    content = {"application/json": {"schema": {"anyOf": [schema, {"type": "array", "items": schema}]}}}
    return {
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
        "response_model": output_type | list[output_type | _FAILURE_SCHEMA],
    }


async def _read_body(request: Request) -> bytes:
    return await request.body()


def _parse_body(data: Annotated[bytes, Depends(_read_body)]) -> Any:
    """Parse one object, a list of them, or JSON lines, whatever the Content-Type."""
    try:
        body = json.loads(data)
    except UnicodeDecodeError:
        body = None
    except ValueError, RecursionError:
        records = read_records(data.decode(json.detect_encoding(data), "surrogatepass"))
        body = [None if isinstance(record, Failure) else record[1] for record in records]
        body = body if any(body) else None
    if not isinstance(body, dict | list):
        raise InputError("server.invalid_body")
    return body


Body = Annotated[Any, Depends(_parse_body)]


def _validate_items(body: Any, input_type: type) -> Iterator[dict[str, Any] | Failure]:
    for number, item in enumerate(body if isinstance(body, list) else [body], 1):
        if not isinstance(item, dict):
            yield Failure(str(number), Message("server.not_an_object", number=number))
            continue
        item_id = str(_scalar_to_text(item.get("id")) or number)
        try:
            yield vars(load_record(input_type, item)) | {"id": item_id}
        except ValidationError as error:
            yield Failure(item_id, describe_validation_errors(error.errors()))


def _create_response(body: Any, results: Iterable[Any]) -> Response:
    """Answer a list with a list, and one object with one object."""
    if isinstance(body, list):
        return json_response(list(results))
    (result,) = results
    if isinstance(result, Failure):
        return json_response(vars(result) | {"code": result.code}, 422)
    return json_response(result)


@router.post("/essay", **_describe_route(EssayInput, Essay))
def post_essay(service: Service, body: Body, language: Language | None = None) -> Response:
    """Map the argument of one essay, or of each in a list. One essay may name its own `language`."""
    items = list(_validate_items(body, EssayInput))
    if isinstance(body, dict) and isinstance(items[0], dict):
        language = items[0]["language"] or language
    essays = parse_essays(items, language=language, engine=service.engine, model=service.essay_model)
    return _create_response(body, (e if isinstance(e, Failure) else to_record(e) for e in essays))


@router.post("/grade", **_describe_route(GradeInput, Grade))
def post_grade(
    service: Service, body: Body, agreement: float = DEFAULT_AGREEMENT, step: float | None = None
) -> Response:
    """Grade one answer, or a list. In a list, the answers to a question learn from those with a `mark`."""
    items = _validate_items(body, GradeInput)
    grades = grade_answers(
        items, agreement=agreement, step=step, engine=service.engine, model=service.answers_model
    )
    return _create_response(body, grades)


@router.post("/focus", **_describe_route(FocusInput, Focus))
def post_focus(service: Service, body: Body) -> Response:
    """Find the words that answer the question, in one answer or in each of a list."""
    answers = to_answers(_validate_items(body, FocusInput))
    return _create_response(body, find_foci(answers, engine=service.engine, model=service.focus_model))
