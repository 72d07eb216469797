"""Classifying each clause of a mark scheme as content, a directive or guidance."""

import re
from dataclasses import replace
from typing import cast

from rhema.grading.schemes.parsing import notation
from rhema.grading.schemes.parsing.clauses import Boundary, SchemeClause, split_clauses
from rhema.grading.schemes.parsing.directives import (
    BRACKET,
    INSTRUCTION,
    refine_directive_kind,
    split_directive_texts,
)
from rhema.grading.schemes.parsing.draft import (
    Directive,
    DirectiveKind,
    Draft,
    DraftItem,
    Section,
    clean_text,
)
from rhema.grading.schemes.parsing.guidance import add_guidance, find_limits, is_guidance
from rhema.grading.schemes.variants import count_words, mask_enclosed_text
from rhema.grading.schemes.vocabulary import compile_pattern

_CONNECTIVE = compile_pattern(r"^(?:(?:and|und|sowie|plus|\+) (?:dass |that )?|for (?=\w))")
_RESTRICTION = compile_pattern(r"(?:only|nur) \w+ \w+ \w")
_NOT_MEMBER = compile_pattern(r"(.{1,80}?) (?:is not an?|are not|ist keine?|sind keine) \w+\.?")


def _get_tag_points(match: re.Match[str]) -> float:
    groups = match.groupdict()
    if groups.get("tick"):
        return len(groups["tick"])
    return notation.parse_amount(next(filter(None, groups.values()), "1"))


class _DraftBuilder:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        #: The directive that the next bullets or semicolons continue.
        self.open_directive: Directive | None = None
        self.open_kind: DirectiveKind = "accept"
        self.starts_alternative = False
        self.heading = ""

    @property
    def section(self) -> Section:
        return self.draft.sections[-1]

    def add_clause(self, clause: SchemeClause) -> None:
        text = clause.text
        if heading := notation.HEADING.match(text):
            text, self.open_directive = text[heading.end() :].strip(), None
            self.draft.has_notation = True
        is_term = notation.BRACKET_TAG.fullmatch(
            text.partition(" ")[2]
        )  # The logic gates "OR (1)" and "NOT (1)".
        if self.draft.last_item and not is_term and (alternative := notation.ALTERNATIVE.match(text)):
            text = text[alternative.end() :]
            self.starts_alternative = True
            self.draft.has_notation |= not alternative[0].strip().endswith(",")
        text, lifted_clauses = self._lift_brackets(text)
        head, _, tail = text.rpartition(" - " if " - " in text else " – ")
        is_instruction = is_guidance(tail) or (head and notation.TRAILING_DIRECTIVE.search(tail))
        if head and is_instruction and not is_guidance(head) and not find_limits(tail)[1]:
            text, lifted_clauses = head, [SchemeClause(tail, "inline"), *lifted_clauses]
        if text and add_guidance(self.draft, text):
            self.open_directive = None
        elif text and not self._add_directive(SchemeClause(text, clause.boundary)):
            self._add_content(text, clause)
        for lifted_clause in lifted_clauses:
            self.add_clause(lifted_clause)

    def _lift_brackets(self, text: str) -> tuple[str, list[SchemeClause]]:
        """Remove the brackets that hold guidance or points of their own, and return their clauses."""
        lifted: list[SchemeClause] = []

        def lift_bracket(match: re.Match[str]) -> str:
            if notation.BRACKET_TAG.fullmatch(match[0].strip()) or len(match[0]) == len(text):
                return match[0]
            kept, clauses = [], split_clauses(match[1])
            for clause in clauses:
                if find_limits(clause.text)[1]:
                    kept.append(clause.text)
                elif (
                    (
                        self.draft.last_item
                        and notation.DEPENDENCY.match(clause.text)
                        and notation.POINT_REFERENCE.search(clause.text)
                    )
                    or is_guidance(clause.text)
                    or (
                        not notation.DIRECTIVE.match(clause.text)
                        and (
                            notation.LEADING_TAG.match(clause.text)
                            or notation.TRAILING_TAG.search(clause.text)
                        )
                    )
                ):
                    lifted.append(SchemeClause(clause.text, "inline"))
                else:
                    kept.append(clause.text)
            return match[0] if len(kept) == len(clauses) else f" ({'; '.join(kept)})" if kept else ""

        return BRACKET.sub(lift_bracket, text).strip(), lifted

    def _add_directive(self, clause: SchemeClause) -> bool:
        """Record `clause` if it accepts, rejects or ignores some texts, and return whether it does."""
        text, draft = clause.text, self.draft
        if (
            find_limits(text)[1]
            or not self.draft.last_item
            or notation.BRACKET_TAG.fullmatch(text.partition(" ")[2])
        ):
            return False
        is_tagged = notation.BRACKET_TAG.search(text) or notation.LEADING_TAG.match(text)
        leading = notation.DIRECTIVE.match(text)
        if leading and leading["accept"] and ":" not in leading[0] and not leading[0].isupper():
            is_bullet = clause.boundary == "bullet" and text.lower().startswith("allow")
            leading = None if is_bullet or (INSTRUCTION.match(text) and not draft.has_notation) else leading
        if leading:
            kind, argument = cast(DirectiveKind, leading.lastgroup), text[leading.end() :]
        elif (trailing := notation.TRAILING_DIRECTIVE.search(text)) and not is_tagged:
            kind, argument = cast(DirectiveKind, trailing.lastgroup), text[: trailing.start()]
            is_everyday = re.search(
                r"(?:enough|sufficient|wrong|correct|falsch|genügt|nicht(?: aus)?|count)\.?$", text
            )
            is_short = len(text.split()) <= 4 and len(self.draft.last_item.text.split()) <= 2
            if (
                (is_everyday or len(text.split()) > 8)
                and not (draft.has_notation or is_short)
                and not re.search(
                    r"^['\"„“‘]|alone|its own|allein|^answers|^responses|credit|mark", text, re.I
                )
            ):
                return False
        elif self.open_directive and not is_tagged and self._continues_directive(clause):
            kind = refine_directive_kind(self.open_kind, text)
            draft.directives.append(
                replace(self.open_directive, kind=kind, texts=split_directive_texts(text))
            )
            return True
        else:
            return False
        draft.has_notation = True
        if kind == "accept" and (
            tag := notation.TRAILING_TAG.search(argument) or notation.BRACKET_TAG.search(argument)
        ):
            # "Allow X for 1 mark" names a lower tier, unless the item itself is worth that much.
            argument = argument[: tag.start()]
            if _get_tag_points(tag) != (self.draft.last_item.points or 1) or (
                self.draft.last_item.points is None and " for " in tag[0]
            ):
                self.section.items.append(
                    DraftItem(clean_text(argument), clause.boundary, _get_tag_points(tag))
                )
                return True
        if notation.MARKING_WORDS.search(argument) or (
            kind == "accept" and re.search(r"\b(?:if|unless|provided|wenn|falls|sofern)\b", argument)
        ):
            draft.unparsed_texts.append(text)
            return True
        if kind == "accept" and re.match(r"(?i)(?:any|jede[rs]?) (?!value|answer in|wert)", argument):
            draft.accepts_unlisted = True
            draft.notes.append(clean_text(text))
            return True
        self.open_kind, kind = kind, refine_directive_kind(kind, argument)
        argument, *following = re.split(r" (?=(?:ignore|reject) \w)", argument, maxsplit=1)
        directive = Directive(kind, split_directive_texts(argument), clause, self.draft.last_item)
        if (
            kind == "accept"
            and directive.texts
            and leading
            and ":" in leading[0]
            and _RESTRICTION.match(argument)
        ):
            # After the colon, "only" is part of the accepted wording.
            directive.texts[0] = f"{argument.split()[0]} {directive.texts[0]}"
        draft.directives.append(directive)
        for text in following:
            keyword, _, rest = text.partition(" ")
            draft.directives.append(
                Directive(
                    cast(DirectiveKind, keyword), split_directive_texts(rest), clause, self.draft.last_item
                )
            )
        self.open_directive = directive if leading and clause.boundary in ("line", "sentence") else None
        return True

    def _continues_directive(self, clause: SchemeClause) -> bool:
        assert self.open_directive is not None
        is_heading = self.open_directive.clause.text.endswith(":")
        return clause.boundary == "semicolon" or (is_heading and not clause.text.endswith(":"))

    def _add_limits(self, text: str) -> str:
        """Record the list limits in `text`, and return the rest of it."""
        rest, limits = find_limits(text)
        heading = notation.LIST_HEADING.match(rest)
        if heading:
            rest = clean_text(rest[heading.end() :])
        if not (limits or heading):
            return text
        is_weak = set(limits) == {"max_points"} and not re.search(
            rf"{notation.POINT_WORD}|^max|[(\[]max", text, re.I
        )
        if is_weak and rest and not self.draft.has_notation:
            return text  # "The shell holds a maximum of 8."
        self.draft.has_notation = True
        label, colon, content = text.partition(":")
        is_heading = bool(colon) and bool(find_limits(label + ":")[1])
        if is_heading:
            rest = find_limits(content.strip())[0]
        if notation.UNLISTED.search(label if is_heading else text) or re.search(
            r"\b(?:valid|may include|could include|not limited to)\b", text, re.I
        ):
            self.draft.accepts_unlisted = True
            rest = rest if is_heading or heading or not notation.UNLISTED.search(rest) else ""
        starts_list = is_heading or (
            not rest and "count" in limits and self.section.items and self.section.items[-1].points
        )
        if self.section.items and starts_list and ({"count", "max_points"} & set(limits)):
            self.draft.sections.append(Section())
        for name, value in limits.items():
            setattr(self.section, name, int(value) if name == "count" else value)
        self.section.is_list = True
        return rest

    def _add_content(self, text: str, clause: SchemeClause) -> None:
        draft, boundary = self.draft, clause.boundary
        self.open_directive = None
        if total := notation.POINTS_TOTAL.match(text) or notation.BRACKET_TAG.fullmatch(text.rstrip(".")):
            total_points = _get_tag_points(total)
            if self.draft.last_item and self.draft.last_item.points is None and not text[0].isalpha():
                self.draft.last_item.points = total_points
            else:
                draft.total_points = total_points
            draft.has_notation = True
            return
        if text.endswith(":"):
            self.heading = text
        points, text = self._remove_leading_tag(text)
        rest = self._add_limits(text)
        has_limits, text = rest != text, rest
        if points is None and (tag := _find_final_tag(text)):
            points, text = _get_tag_points(tag), text[: tag.start()]
        draft.has_notation |= points is not None
        if has_limits and points is not None and self.section.count and not self.section.items:
            is_each = bool(clean_text(text)) and not notation.LEADING_TAG.match(clause.text)
            setattr(self.section, "points_each" if is_each else "max_points", points)
            points = None
        if points is not None and (verb := notation.REPORTING_VERB.match(text)):
            text = text[verb.end() :]
        if (
            prefix := notation.CREDIT_PREFIX.match(text)
            or notation.PROSE_PREFIX.match(text)
            or (not self.draft.last_item and re.match(r"(?i)accept(?: only)?:? (?!the null)|allow: ", text))
        ):
            text, draft.has_notation = text[prefix.end() :], True
        if examples := notation.EXAMPLES.match(text):
            text = text[examples.end() :]
            self.starts_alternative |= bool(self.draft.last_item and self.draft.last_item.points)
            draft.accepts_unlisted |= not self.draft.last_item or bool(self.draft.last_item.points)
            if self.draft.last_item and not self.draft.last_item.points and not self.section.is_list and text:
                self.draft.last_item.accepted_texts.append(clean_text(text))
                return
        is_heading = text.endswith(":") and points is None
        text = clean_text(notation.INLINE_NOTE.sub("", text))
        if draft.has_notation and (open_end := notation.OPEN_END.search(text)):
            text, draft.accepts_unlisted = text[: open_end.start()], True
        if self.draft.last_item and boundary == "inline":
            text = _CONNECTIVE.sub("", text)
        if not text or (has_limits and not count_words(text) and len(text) > 1):
            return
        is_condition = points is not None and self._is_condition(text, points, boundary)
        if is_condition or notation.MARKING_WORDS.search(mask_enclosed_text(text)):
            draft.unparsed_texts.append(clause.text)
            draft.has_notation = True
        elif is_heading:
            draft.notes.append(text)
        elif (
            points is None
            and self.section.items
            and boundary in ("sentence", "line")
            and self._follows_list()
        ):
            self._add_stray_text(text, clause)
        else:
            self.draft.last_item = DraftItem(
                text, boundary, points, starts_alternative=self.starts_alternative, heading=self.heading
            )
            self.section.items.append(self.draft.last_item)
            self.starts_alternative = False

    def _is_condition(self, text: str, points: float, boundary: Boundary) -> bool:
        """Return whether `text` is a condition for `points`, and not the rest of the previous sentence."""
        previous = self.draft.last_item
        if not previous or not notation.CONDITION.match(text):
            return False
        is_continuation = (
            boundary == "inline" and previous.points == points and text.startswith(("without ", "ohne "))
        )
        return not is_continuation or bool(notation.FORM_WORDS.search(text))

    def _remove_leading_tag(self, text: str) -> tuple[float | None, str]:
        """Return the points of a prefix such as "1 mark for", and the text after it."""
        tag = None if notation.POINTS_EACH[0].match(text) else notation.LEADING_TAG.match(text)
        if not tag or (tag["bare"] and not self.draft.has_notation):
            return None, text
        return _get_tag_points(tag), text[tag.end() :]

    def _follows_list(self) -> bool:
        boundary = self.section.items[-1].boundary
        return not self.starts_alternative and (
            boundary == "bullet" or (boundary == "semicolon" and self.section.is_list)
        )

    def _add_stray_text(self, text: str, clause: SchemeClause) -> None:
        """Record an untagged sentence that follows a list."""
        item = self.section.items[-1]
        if (
            item.boundary == "bullet"
            and clause.boundary == "sentence"
            and not notation.WEAK_MARKING_WORDS.search(text)
        ):
            item.text += f". {text}"
        elif excluded := _NOT_MEMBER.fullmatch(text):
            self.draft.directives.append(Directive("reject", [excluded[1]], clause, None))
        else:
            self.draft.unparsed_texts.append(clause.text)


def _find_final_tag(text: str) -> re.Match[str] | None:
    tags = [tag for tag in notation.BRACKET_TAG.finditer(text) if not text[tag.end() :].strip(" .,:")]
    tag = tags[0] if tags else notation.TRAILING_TAG.search(text)
    # "cell B2" and "vitamin B1" end like a method mark.
    is_name = tag and tag["code"] and not tags and not re.search(r"[\d)=]", text[: tag.start()])
    return None if is_name else tag


def create_draft(text: str, notes: list[str]) -> Draft:
    """Classify the clauses of `text`. `notes` are instructions that were already removed from it."""
    builder = _DraftBuilder(Draft(notes=notes, has_notation=bool(notes)))
    for clause in split_clauses(text):
        builder.add_clause(clause)
    return builder.draft
