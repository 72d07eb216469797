"""The role of each column of an answer table, from its English or German name."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from rhema.errors import InputError
from rhema.formats.tables.open_question import create_open_question
from rhema.formats.tables.rows import Row
from rhema.i18n import Message

#: The roles whose column a caller can name.
NAMEABLE_ROLES = ("student", "question", "answer", "reference", "points", "mark", "context")
#: All keys of a reader's `columns` argument.
SETTINGS = (*NAMEABLE_ROLES, "key_order", "changed_points", "include", "unfinished")
#: In place of a header, this says that no column has the role.
NO_COLUMN = "none"
#: The roles that identify a student.
IDENTITY_ROLES = ("student", "first", "last", "id", "email", "id_number", "username")

# Of several columns with one role, the one whose name is listed first is used.
_NAMES = {
    "student": "student, student name, name, full name, your name, your full name, pupil, pupil name,"
    "learner, participant, candidate, respondent, what is your name, first and last name, schüler, schülerin,"
    "schülername, name des schülers, dein name, ihr name, vollständiger name, vor- und nachname,"
    "vorname und nachname, wie heißt du, teilnehmer, teilnehmerin, studierende, studierender, studentin,"
    "prüfling, lernende, sus",
    "first": "first name, given name, forename, vorname",
    "last": "last name, surname, family name, nachname, familienname",
    "email": "email, email address, your email, mail, student email, email adresse",
    "id_number": "id number, student id, student number, student no, sis id, sis user id, candidate number,"
    "id nummer, matrikelnummer, matrikelnr, schüler id, schülernummer, kennung",
    "username": "username, sis login id, login, user, user id, anmeldename, benutzername, nutzername",
    "canvas_id": "canvas id",
    "section": "section, section names, class, class name, course, period, klasse, kurs, abschnitt",
    "attempt": "attempt, versuch",
    "id": "id, answer id",
    "question": "question, question text, questions, prompt, task, frage, fragetext, fragen, fragestellung,"
    "aufgabenstellung, aufgabentext, aufgabe",
    "number": "question number, question no, question nr, question id, number, no, nr, q, item, fragennummer,"
    "fragenummer, frage nr, aufgabennummer, aufgabe nr, nummer",
    "answer": "answer, student answer, students answer, student response, students response, response,"
    "answer text, response text, answers, responses, pupil answer, learner answer, given answer, antwort,"
    "schülerantwort, antworten, antworttext, schülerlösung, gegebene antwort",
    "reference": "reference, references, reference answer, reference answers, model answer, model solution,"
    "correct answer, right answer, expected answer, sample answer, target answer, ideal answer,"
    "desired answer, alternative answer, solution, answer key, key, mark scheme, musterlösung,"
    "musterlösungen, musterantwort, lösung, lösungen, richtige antwort, korrekte antwort,"
    "erwartete antwort, erwartungshorizont, referenz, referenzantwort, zielantwort, lösungsvorschlag,"
    "marking scheme, markscheme, marking guide, marking points, marking guidance, scoring guide,"
    "erwartete leistung, erwartete leistungen, erwartete schülerleistung, erwartete lösung, lösungserwartung,"
    "lösungshinweise, lösungsskizze, bewertungsschema, korrekturhinweise, ewh",
    "context": "context, passage, reading passage, reading text, source text, kontext, lesetext,"
    "textgrundlage",
    "points": "points, max points, maximum points, points max, points possible, possible points, max mark,"
    "max marks, maximum mark, maximum marks, marks available, max score, maximum score, out of, max, maximum,"
    "max punkte, maximale punkte, maximalpunkte, mögliche punkte, erreichbare punkte, max punktzahl,"
    "maximale punktzahl, maximalpunktzahl, höchstpunktzahl, punkte max,"
    "max be, be max, mögliche be, erreichbare be",
    "mark": "mark, teacher mark, teachers mark, your mark, points earned, earned points, points awarded,"
    "marks awarded, erreichte punkte, erreichte punktzahl, vergebene punkte,"
    "erreichte be, bewertung, score, grade",
    # People use these both for what a question is worth and for what an answer earned.
    "points_or_mark": "punkte, punktzahl, pkt, marks, pts, be, bewertungseinheiten, rohpunkte",
    "marked_by": "marked by",
    "time": "timestamp, zeitstempel, start time, startzeit, completion time, fertigstellungszeit",
    "other": "total, total score, total points, gesamt, gesamtpunktzahl, gesamtpunkte, summe, note, notes,"
    "comment, comments, kommentar, bemerkung, feedback, quiz feedback, prüfungsfeedback, date, datum, time,"
    "submitted, status, group, gruppe, last modified time, zeitpunkt der letzten änderung, grade posted time,"
    "language, sprache, remark, remarks, kommentare, bemerkungen, anmerkung, anmerkungen, notizen,"
    "year, school year, year group, grade level, year level, jahrgang, jahrgangsstufe, klassenstufe,"
    "schulstufe, schuljahr, percent, percentage, prozent, final grade, letter grade, endnote, gesamtnote,"
    "notenpunkte, signature, unterschrift",
}
# These are also students' names, or short answers.
_AMBIGUOUS_NAMES = {"max", "mark", "no", "q", "time", "period", "group", "gruppe", "maximum", "pupil", "note"}
_AMBIGUOUS_NAMES |= {"be", "year", "context", "passage", "percent", "percentage", "prozent", "signature"}
# "Answer 2" is a header, but "Student 2" and "Klasse 9b" are values.
_NUMBERED_ROLES = {"question", "number", "answer", "reference", "points", "mark", "points_or_mark", "context"}
# A form asks for these in a sentence. It is matched without spaces and punctuation.
_PROMPT = re.compile(
    r"(?:please|bitte)?(?:what(?:i?s)|enter|type|write|give|state|wieist|wielautet|gib|trage?|schreibe?|"
    r"gebensie)?(?:in|bitte)?(?:your|dein(?:en?)?|ihr(?:en?)?)(?:full|school|vollstaendige[rn])?(.*?)"
    r"(?:here|hier)?(?:please|ein|an|auf)?|wieheissensie"
)
# A header made only of these words, such as "Nachname, Vorname" or "Name of student". It is matched likewise.
_STUDENT_NAME_HEADER = re.compile(
    r"(?=.*name)(?:(?:sur|nach|familien|vor|first|last|full|family|given)(?:name)?|name|and|und|your|deine?"
    r"|(?:of(?:the)?)?(?:student|pupil)s?|(?:de[rs])?schueler(?:in|s)?|(?:and|und)(?:class|klasse)){2,8}"
)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_MAX_NAME_LENGTH = 200
_MAX_LISTED_NAMES = 30
_NUMBERED_NAME = re.compile(r"(\D+?)\s*#?(\d{1,4}(?:\.\d{1,2})?[a-z]?)\W*", re.IGNORECASE)
_NUMBER_LABEL = re.compile(
    r"(?:(?:question|task|item|no|frage|aufgabe|nr|q|f|a)[\s.#_-]*)?#?(\d{1,9}(?:\.\d{1,2})?[a-z]?)[.):]?",
    re.IGNORECASE,
)


def _normalize_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold().translate(_UMLAUTS))


_ROLES = {
    _normalize_name(name): (role, rank)
    for role, names in _NAMES.items()
    for rank, name in enumerate(names.split(","))
}


@lru_cache(maxsize=4096)
def _get_role_and_rank(name: str) -> tuple[str, int]:
    if len(name) > _MAX_NAME_LENGTH:
        return "", 0
    if re.fullmatch(r"name\d", name, re.IGNORECASE):  # A form's own "Name", beside that of the account.
        return "student", len(_ROLES)
    bare = _normalize_name(re.sub(r"\(.*\)[\s:*?]*$", "", name, flags=re.DOTALL))  # As in "Name (optional)".
    if known := _ROLES.get(_normalize_name(name)) or _ROLES.get(bare):
        return known
    if _STUDENT_NAME_HEADER.fullmatch(bare):
        return "student", len(_ROLES)
    if number := re.match(r"\d{1,2}[.)] +(?=\D)", name):  # A form numbers its fields: "1. Name".
        role = get_column_role(name[number.end() :])
        return (role, len(_ROLES)) if role in ("student", "first", "last") and "name" in bare else ("", 0)
    if prompt := _PROMPT.fullmatch(bare):
        role, _ = _ROLES.get((prompt[1] or "name").replace("namen", "name"), ("", 0))
        if role in IDENTITY_ROLES and prompt[1] != "":
            return role, len(_ROLES)
    return "", 0


def get_column_role(name: str) -> str:
    return _get_role_and_rank(name)[0]


def parse_numbered_name(name: str) -> tuple[str, str]:
    """Return the role and the number of a name such as `Response 2`, or two empty strings."""
    match = _NUMBERED_NAME.fullmatch(name) if len(name) <= _MAX_NAME_LENGTH else None
    role = get_column_role(match[1]) if match else ""
    return (role, match[2].lstrip("0").lower()) if match and role else ("", "")


def parse_number_label(text: str) -> str:
    """Return the number if `text` is only a question's label, such as `3`, `Q3` or `Frage 3b`."""
    match = _NUMBER_LABEL.fullmatch(text)
    return match[1].lstrip("0").lower() or "0" if match else ""


def looks_like_header(name: str, settings: Mapping[str, str]) -> bool:
    name = name.strip()
    if get_column_role(name) and _normalize_name(name) not in _AMBIGUOUS_NAMES:
        return True
    named = (value for role, value in settings.items() if role not in SETTINGS[len(NAMEABLE_ROLES) :])
    return parse_numbered_name(name)[0] in _NUMBERED_ROLES or any(
        value != NO_COLUMN and is_same_name(name, value) for value in named
    )


def is_same_name(name: str, other: str) -> bool:
    return name.casefold().split() == other.casefold().split()


class Header:
    """The columns of one table. `settings` maps a role to the name of its column, overriding detection."""

    def __init__(self, names: Sequence[str], settings: Mapping[str, str], rows: Sequence[Row] = ()) -> None:
        self.names, self.settings, self._rows = list(names), settings, rows
        self.roles = ["" if role in settings else role for role in map(get_column_role, names)]
        for role, name in settings.items():
            if role in SETTINGS[len(NAMEABLE_ROLES) :]:
                continue
            # A column that loses its role is not a question either.
            self.roles = [
                "other" if not own and get_column_role(column) == role != "answer" else own
                for own, column in zip(self.roles, names, strict=True)
            ]
            indices = [index for index, column in enumerate(names) if is_same_name(column, name)]
            if indices:
                self.roles[indices[0]] = role
            elif name != NO_COLUMN:
                raise self.ask_for_column(role, Message("table.no_such_column", name=name))

    def find_all(self, *roles: str) -> list[int]:
        return [index for index, role in enumerate(self.roles) if role in roles]

    def find(self, role: str) -> int | None:
        """Return the index of the column with `role`. Raise an open question if two are equally likely."""
        indices = sorted(self.find_all(role), key=lambda index: _get_role_and_rank(self.names[index])[1])
        if role in NAMEABLE_ROLES[1:] and len(indices) > 1:
            first, second, *_ = names = [self.names[index] for index in indices]
            if role == "answer" or _get_role_and_rank(first) == _get_role_and_rank(second):
                field = Message(f"table.role_{role}")
                raise self.ask("table.two_columns", role, names, first=first, second=second, field=field)
        return indices[0] if indices else None

    def find_references(self) -> list[int]:
        """Return the columns of a question's references, such as `reference` and `reference 2`."""
        roles = (parse_numbered_name(name)[0] for name in self.names if "reference" not in self.settings)
        return sorted(
            {*self.find_all("reference"), *(i for i, role in enumerate(roles) if role == "reference")}
        )

    def detect_number_columns(self) -> None:
        """Of several question columns, one that holds only numbers is the question's number."""
        for index in self.find_all("question"):
            cells = (row.cells[index].strip() for row in self._rows)
            if self.find_all("question")[1:] and all(not cell or parse_number_label(cell) for cell in cells):
                self.roles[index] = "number"

    def ask(self, code: str, setting: str, choices: Sequence[str], /, **parameters: object) -> InputError:
        """Return an open question with a preview of this table."""
        preview = [self.names, *(row.cells for row in self._rows[:5])]
        return InputError(create_open_question(code, setting, choices, preview, **parameters))

    def ask_for_column(self, role: str, cause: str) -> InputError:
        names = [name for name in self.names if name][:_MAX_LISTED_NAMES]
        return (
            self.ask("table.column_needed", role, names, cause=cause)
            if role in NAMEABLE_ROLES
            else self.create_error(cause)
        )

    def create_error(self, cause: str) -> InputError:
        names = [f'"{" ".join(name[:40].split())}"' for name in self.names if name]
        ellipsis = ["…"] if len(names) > _MAX_LISTED_NAMES else []
        return InputError("table.with_columns", cause=cause, names=names[:_MAX_LISTED_NAMES] + ellipsis)
