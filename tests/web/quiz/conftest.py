"""Quizzes on the test server, and helpers for their API and their pages."""

import csv
import io
import json
import sqlite3
from contextlib import closing

import pytest

YEAST_SCHEME = (
    "1 mark for ethanol (allow alcohol), 1 mark for carbon dioxide (allow CO2). Do not accept lactic acid."
)
NAMES = ["Amara", "Benedikt", "Chloe", "Devi", "Elif", "Finn"]


class QuizClient:
    def __init__(self, server, id):
        self.server, self.id = server, id
        self.url, self.api = f"/projects/{id}", f"/api/projects/{id}"
        self.path = server.data / f"projects/{id}.sqlite"

    def get_spec(self, number):
        with closing(sqlite3.connect(self.path)) as db:
            rows = db.execute("SELECT record FROM questions ORDER BY position").fetchall()
        return json.loads(rows[number - 1][0])["spec"]

    def create_edit(self, number, **changes):
        spec = self.get_spec(number)
        fields = {name: spec.get(name, 1) for name in ("id", "revision", "text", "references")}
        return fields | {"points": str(spec["max_points"])} | changes

    def start(self, *edits):
        response = self.server.post(f"{self.api}/start", {"questions": edits})
        self.server.settled(self.id)
        return response

    def edit_question(self, number, **changes):
        """Edit a question, and save it through the preview, if there is one."""
        self.start(self.create_edit(number, **changes)).raise_for_status()
        setup = self.server.get(f"{self.url}/setup").text
        if 'id="proposal"' in setup:
            revision = int(setup.split('data-revision="')[1].split('"')[0])
            self.server.post(f"{self.api}/proposal", {"revision": revision}).raise_for_status()

    def get_state(self, number=1):
        return self.server.get(f"{self.api}/questions/{number}").raise_for_status().json()

    def get_answers(self, number=1):
        return {answer["position"]: answer for answer in self.get_state(number)["answers"]}

    def get_marks(self, number=1):
        answers = self.get_answers(number).items()
        return {position: answer["mark"] for position, answer in answers if answer["mark"] is not None}

    def save(self, edits, number=1):
        """`edits` maps positions to fields. The revisions default to the present ones."""
        state = self.get_state(number)
        revisions = {answer["position"]: answer["revision"] for answer in state["answers"]}
        body = [
            {"position": key, "revision": revisions.get(key, 0)} | fields for key, fields in edits.items()
        ]
        return self.server.post(f"{self.api}/questions/{number}/changes?revision={state['revision']}", body)

    def undo(self, change, number=1):
        return self.server.post(f"{self.api}/questions/{number}/undo", {"change": change})

    def mark_all(self, mark=1, question_count=2):
        for number in range(1, question_count + 1):
            self.save(
                {position: {"mark": mark} for position in self.get_answers(number)}, number
            ).raise_for_status()

    def export(self, format, **fields):
        return self.server.export(self.id, format, **fields)

    def export_grades(self):
        return list(map(json.loads, self.export("json").raise_for_status().text.splitlines()))


def write_csv(rows):
    stream = io.StringIO()
    csv.writer(stream).writerows(rows)
    return stream.getvalue()


@pytest.fixture(scope="session")
def open_quiz():
    return QuizClient


@pytest.fixture(scope="session")
def create_quiz(server):
    """Upload one question with an answer for each of `answers`, and start it."""

    def create(question, reference, points, answers, *, start=True, **columns):
        rows = [("student", "question", "reference", "points", "answer", *columns)]
        for index, answer in enumerate(answers):
            name = NAMES[index] if index < len(NAMES) else f"Student {index}"
            rows.append(
                (name, question, reference, points, answer, *(cells[index] for cells in columns.values()))
            )
        quiz = QuizClient(server, server.upload({"class.csv": write_csv(rows)}))
        if start:
            server.start(quiz.id)
        return quiz

    return create


@pytest.fixture(scope="session")
def quiz_template(server, class_csv):
    quiz = QuizClient(server, server.upload({"class.csv": class_csv}))
    quiz.start(quiz.create_edit(2, references=["Water and carbon dioxide."])).raise_for_status()
    return quiz.id


@pytest.fixture
def quiz(server, quiz_template):
    """`class_csv`, ready. Question 1 is worth 2 points and has positions 0 to 6; question 2 is worth 1."""
    return QuizClient(server, server.copy(quiz_template))


@pytest.fixture(scope="session")
def scheme_quiz_template(create_quiz):
    answers = [
        "ethanol and CO2",
        "carbon dioxide, alcohol",
        "ethanol",
        "🙂 alcohol",
        "carbon dioxide",
        "lactic acid",
    ]
    return create_quiz(
        "Name the two products of anaerobic respiration in yeast.", YEAST_SCHEME, 2, answers
    ).id


@pytest.fixture
def scheme_quiz(server, scheme_quiz_template):
    """One question with two criteria. Positions 0 and 1 meet both, 2 and 3 the first, and 4 the second."""
    return QuizClient(server, server.copy(scheme_quiz_template))


class MarkingPage:
    def __init__(self, page):
        self.page = page

    def open(self, quiz, position=None, number=1):
        self.page.goto(f"{quiz.server.url}{quiz.url}/questions/{number}")
        self.page.locator(".card.current").wait_for()
        if position is not None:
            self.select(position)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def get_card(self, position):
        return self.page.locator(".card", has=self.page.locator(f"[data-position='{position}']"))

    def select(self, position):
        self.get_card(position).locator(".badge").click()

    def wait_until_saved(self):
        self.page.locator("body[data-saved=true]").wait_for()

    def download(self, format, directory):
        """Download from the export dialog, past any notes."""
        if not self.page.locator("#export").is_visible():
            self.page.locator("header [data-opens=export]").click()
        self.page.locator(f"[name=format][value={format}]").check()
        with self.page.expect_download() as started:
            with self.page.expect_response("**/export/quiz") as response:
                self.page.locator("#download").click()
            if "content-disposition" not in response.value.headers:
                self.page.get_by_role("button", name="Download anyway").click()
        started.value.save_as(path := directory / started.value.suggested_filename)
        return path

    def assert_accessible(self):
        from axe_playwright_python.sync_playwright import Axe

        violations = Axe().run(self.page).response["violations"]
        serious = [item for item in violations if item["impact"] in ("serious", "critical")]
        assert not [
            (item["id"], item["nodes"][0]["html"], item["nodes"][0]["failureSummary"]) for item in serious
        ]
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), self.page.url


@pytest.fixture
def desk(page):
    return MarkingPage(page)
