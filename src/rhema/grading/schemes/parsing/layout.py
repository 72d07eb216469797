"""Rewriting the layouts of particular exam boards into the notation that the parser classifies."""

import re
from functools import partial

from rhema.grading.schemes.parsing import notation
from rhema.grading.schemes.vocabulary import OUTPUT_QUESTION, compile_pattern

_NUMERAL, _POINT_WORD = notation.NUMERAL, notation.POINT_WORD
_SUFFICES = r"""
    (?:alone |only |on its own |allein )?(?:is (?:fine|enough|ok|sufficient|acceptable)|genügt
    |reicht(?: aus)?)(?:\)|(?=\.|$))
"""
_SUBSTITUTIONS = [
    (compile_pattern(f"(?m){pattern}"), replacement)
    for pattern, replacement in (
        (r"(?<![\w)])\*\*([^*\n]{1,200})\*\*", r"\1"),
        (r"^\((?-i:([MAB]\d for [^()\n]{1,200}))\)$", r"\1"),
        (r"award \[(\d)\] for (?:the |a )?correct final answer", r"Correct answer scores \1 marks"),
        (r"\b(award|and) \[(\d)\](?= for\b)", r"\1 \2 mark"),
        (r"^(?:\[\d\] )?allow (\d) credits?\.", r"Total: \1\n"),
        (r"\ballow (\d) credits? for\b", r"\1 mark for"),
        (r"(?:if (?:the answer is )?(?:incorrect|wrong)|otherwise),? (?:allow|award) (?=\d marks? for)", ""),
        (r"^((?:level|band) \d):? (.{1,400}?)\s(\d{1,2} ?[-–] ?\d{1,2})$", r"\1 (\3 marks): \2"),
        (r"^(no (?:relevant|rewardable) \w+)\.?\s0$", r"0 marks: \1"),
        (r"^(\d (?:points?|marks?|punkte?)) (?=(?-i:[A-Z][a-z]))(?=(?s:.{0,2000})^0 )", r"\1: "),
        (r"^(0 (?:points|marks|punkte)) (?=(?-i:[A-Z][a-z]))", r"\1: "),
        (r"(aufgabenbezogenes kriterium)\.?\s{1,9}\(\d\)", r"\1"),
        (
            r"""(?!\Aallow )((?:^|(?<=[.;)\]] )|(?<=[(\[]))(?:also )?
            (?:accept|allow|akzeptier(?:e|t|en)|auch richtig)\b
            (?:(?!\. )[^;()\n]){1,120}?)(?:,? (?:but|aber|jedoch)|,) (?:not|nicht(?: aber)?)
            [ ](?!(?:if|for|when|both|wenn|für)\b)""",
            r"\1, not: ",
        ),
        (
            rf"""^((?:accept )?any {notation.COUNT}(?: [a-z]+){{1,3}}?),? \(?(?:e\.g\.|such as|for example)
            [,:]? (?=[^(),;\n]+[,;][^()\n]+$)""",
            r"\1: e.g. ",
        ),
        (
            rf"\b(\w{{2,40}})(?: \(|[,.;] )(?:the |der )?(?:surname|last name|nachname) {_SUFFICES}",
            r"\1 (accept \1)",
        ),
        (
            rf"\b(\d{{4}})(?: \(|[,.;] )(?:the |die |das )?(?:year|jahr|jahreszahl) {_SUFFICES}",
            r"\1 (accept \1)",
        ),
        (r"^code 9:.*$", ""),
        (r"^code (\d):(?:(?<=0:)|(?=(?s:.{0,2000})^code 0:))", r"\1 Punkte:"),
        (
            r"^(?:method|way|route|lösungsweg|weg|variante|möglichkeit) (?:1|A):|^(?-i:EITHER|ENTWEDER)\b:?",
            "",
        ),
        (r"^(?:method|way|route|lösungsweg|weg|variante|möglichkeit) (?:[2-5]|[B-D]):", "OR"),
        (
            r"^((?:dis)?advantages?|benefits?|drawbacks?|(?:vor|nach)teile?) \((\d) ?\w{0,6}\.?\):",
            r"\1 (max \2):",
        ),
        (r"^(?:\.\.\.|…) ?(?=\w)", "- "),
        (r"für die volle punktzahl (?:müssen|muss) (.{1,300}?) (?:genannt|erwähnt) werden", r"Lösung: \1"),
        (
            rf"(?<=[(,])( ?{_NUMERAL} (?-i:BE|P\.?)) (?=rechnung|rechenweg|ansatz|ergebnis|einheit)",
            r"\1 für ",
        ),
        (rf"für („[^“\n]{{1,80}}“) nur ({_NUMERAL} {_POINT_WORD})", r"\1 (\2)"),
    )
]
_ASSESSMENT_OBJECTIVE = compile_pattern(r"""
    (?m)^(?:(?:all |\d )?marks? (?:is |are )?(?:for )?AO\d.{0,40}|(?:AO ?\d|AFB:? [I/–-]{1,7})(?: \(\w+\))?)$
""")
_ALLOCATION_PREAMBLE = compile_pattern(r"""
    award (?:\d|one) mark for [^\n]{0,120}(?:\d|one|a) (?:further |more |additional )?marks? for[^\n]*
    (?=\n[^\n]*\(1\))
""")
_MARK_COLUMN = compile_pattern(r"""
    (?m)(?<=[^\s=+*/×:<>,–-])(?P<separator>[ ]?\t|[ ]{2,40}|[ ]?\.{3,80}[ ]?|[ ]\|[ ]|[ ]/|[ ]|\n)
    (?P<points>[1-4])(?=[ ]?$|[ ]\||\t)
""")
_BARE_NUMBER = compile_pattern(rf"(?m)^(\d) (?!{_POINT_WORD}|for\b|für\b|max\b|each\b)(?=[^\W\d]{{3}}|an? )")
_LETTER_DIRECTIVE = re.compile(
    r"(?m)(?: ?; |\n)([ARI]) (?!(?:is|are|and|or|ist|und)\b)([\w(][^;\n]{0,200}?)(?= ?;|$)"
)
_LETTER_KINDS = {"A": "accept", "R": "reject", "I": "ignore"}
_NAMED_CREDIT = compile_pattern(r"(?m)^(full|partial|half|no) credit:")
_POINT_GUIDANCE = compile_pattern(r"(MP ?\d):? (allow|accept|reject|do not accept) (.+)")
_POINT_WITH_EXAMPLES = compile_pattern(r"""
    (?m)^((?:\d[.)] |award \d marks? for (?![^\n]*following))[^\n]{1,300}?), e\.g\.:?
    ((?:\n[ \t]*[•*-] ?[^\n]+)+)
""")
_KEY_ELEMENT_WITH_EXAMPLES = compile_pattern(r"(?m)^one key element for ([^\n]+)((?:\n[ \t]*[•*-] ?[^\n]+)*)")


def _accept_examples(bullet: str, match: re.Match[str]) -> str:
    """Return a point after `bullet`, with the examples below it as accepted texts."""
    examples = re.split(r"\n\s*[•*-] ?", match[2])[1:]
    return bullet + match[1] + "".join(f"\naccept: {example.replace('. ', ' - ')}" for example in examples)


def _rewrite_mark_column(text: str, max_points: float | None) -> str:
    """Turn a table's column of marks into tags. After a single space, they must sum to `max_points`."""
    cells = list(_MARK_COLUMN.finditer(text))
    points = [int(cell["points"]) for cell in cells]
    is_separated = all(cell["separator"] not in (" ", "\n") for cell in cells)
    is_total = sum(points) == max_points if max_points else set(points) == {1}
    # In "Group 1" above "Period 1", the numbers belong to the answer.
    has_phrase = any(len(line.split()) > 2 for line in text.splitlines()) or "\n1\n" in text
    if len(cells) > 1 and re.search(r"[^\W\d]{4}|=", text) and (is_separated or (is_total and has_phrase)):
        return _MARK_COLUMN.sub(r" (\g<points>)", text)
    return text


def _rewrite_bare_numbers(text: str) -> str:
    """Rewrite line numbers without punctuation: 1, 2, 3 are a list, and 2, 1, 0 are a rubric."""
    numbers = [int(number) for number in _BARE_NUMBER.findall(text)]
    if len(numbers) > 2 and numbers == list(range(len(numbers)))[::-1]:
        return _BARE_NUMBER.sub(r"Score \1: ", text)
    is_list = len(numbers) > 2 or (len(numbers) == 2 and re.search(r"[✓✔]| ;", text))
    return _BARE_NUMBER.sub(r"\1. ", text) if is_list and numbers == [*range(1, len(numbers) + 1)] else text


def _rewrite_semicolons(text: str, ends_points: bool) -> str:
    """Rewrite "x ; A y ; R z", and tag each line that a semicolon ends."""
    letters = {match[1] for match in _LETTER_DIRECTIVE.finditer(text)}
    is_spaced = bool(re.search(r"[^\W\d] ;", text))
    if (is_spaced and (letters != {"I"} or "\n" in text)) or ("R" in letters and ";" in text):
        text = _LETTER_DIRECTIVE.sub(
            lambda match: f" ({_LETTER_KINDS[match[1]]}: {match[2]})" + " ;" * (match[0][0] != "\n"), text
        )
        text = re.sub(r" ;(?= ?;| \((?:accept|reject|ignore):)", "", text)
    if (is_spaced or ends_points) and text.count(";\n") > 1 and not notation.BRACKET_TAG.search(text):
        text = re.sub(r"(?m) ?;$", " (1)", text)
    return text


def _move_point_guidance(lines: list[str]) -> list[str]:
    """Move a line such as "MP2 allow x" below the line of point MP2."""
    moved: list[str] = []
    indexes: dict[str, int] = {}
    for line in lines:
        if (match := _POINT_GUIDANCE.match(line)) and match[1] in indexes:
            moved[indexes[match[1]]] += f" ({match[2]}: {match[3]})"
        else:
            indexes.setdefault(line[:3], len(moved))
            moved.append(line)
    return moved


def normalize_layout(text: str, question: str, max_points: float | None) -> tuple[str, list[str]]:
    """Return `text` in common notation, and the lines that were removed from it as notes."""
    if OUTPUT_QUESTION.search(question) and not re.search(_POINT_WORD, text):
        return text, []
    notes = _ASSESSMENT_OBJECTIVE.findall(text)
    text = _ASSESSMENT_OBJECTIVE.sub("", text).strip()
    if preamble := _ALLOCATION_PREAMBLE.match(text):
        text = "\nOR ".join(re.split(r"\n(?=[^\n]*\(1\))", text[preamble.end() :].strip()))
        notes.append(preamble[0])
    if "✔" in text:
        text = text.translate(str.maketrans("«»", "()"))
    for pattern, replacement in _SUBSTITUTIONS:
        text = pattern.sub(replacement, text)
    if re.search(r"(?im)^(?:partial|half) credit", text):
        shares = {"full": max_points or 2, "no": 0, "partial": (max_points or 2) // 2 or 0.5}
        text = _NAMED_CREDIT.sub(lambda m: f"{shares.get(m[1].lower(), shares['partial']):g} points:", text)
    for pattern, bullet in ((_POINT_WITH_EXAMPLES, ""), (_KEY_ELEMENT_WITH_EXAMPLES, "- ")):
        text = pattern.sub(partial(_accept_examples, bullet), text)
    text = _rewrite_semicolons(_rewrite_bare_numbers(_rewrite_mark_column(text, max_points)), bool(notes))
    return "\n".join(_move_point_guidance(text.split("\n"))), notes
