"""The rules that find what an essay lacks."""

import re
from collections.abc import Iterator
from itertools import takewhile

from rhema.argument.feedback.view import EssayView, Point, count_words
from rhema.argument.layout import ENUMERATOR
from rhema.domain.essay import Component, Part

#: A claim with fewer words of evidence is thinly supported, and a longer text needs paragraphs.
MIN_EVIDENCE_WORD_COUNT, MAX_SINGLE_PARAGRAPH_WORD_COUNT = 25, 180
#: This many unlabelled words may be the thing that a rule finds missing.
MIN_PASSAGE_WORD_COUNT = 10
#: The share of the text, from its end, in which a thesis counts as the conclusion.
ENDING_SHARE = 0.25
MIN_EXTENDED_CLAIM_CONFIDENCE = 0.7
#: A claim that is only marked by standing alone in its paragraph is at most this sure: a question.
MAX_LONE_CLAIM_CONFIDENCE = 0.65
#: With fewer sentences per paragraph on average, a line break need not end a point.
MIN_MEAN_SENTENCE_COUNT = 2.5
#: A quotation that only locates a passage has this many words.
ANCHOR_WORD_COUNT = 8

_REPORTING = re.compile(
    r"\b(?:the (?:author|article|text|passage|story|writer)|de[rm] (?:autor|text|artikel)|die autorin)\b",
    re.IGNORECASE,
)
#: A quotation of five words or more, with at most a source after it.
_FINAL_QUOTATION = re.compile(
    r'(?<!\w)["“„»]((?:[^\s"“”„«»]+\s+){4,80}[^\s"“”„«»]+)["“”«][\s.,]*(?:\([^()]{0,60}\)[\s.]*)?\Z'
)
_CONTENT_WORD = re.compile(r"[^\W\d_]{4,}")
_STOP_WORDS = frozenset(
    [
        "also",
        "because",
        "been",
        "believe",
        "being",
        "could",
        "dass",
        "diese",
        "eine",
        "einen",
        "finde",
        "from",
        "have",
        "help",
        "just",
        "kann",
        "können",
        "like",
        "make",
        "many",
        "mehr",
        "more",
        "much",
        "nicht",
        "only",
        "other",
        "people",
        "really",
        "reason",
        "reasons",
        "should",
        "sich",
        "sind",
        "sollte",
        "sollten",
        "some",
        "that",
        "their",
        "them",
        "then",
        "there",
        "they",
        "thing",
        "things",
        "think",
        "this",
        "very",
        "weil",
        "werden",
        "what",
        "when",
        "will",
        "with",
        "would",
        "your",
    ]
)
_OBJECTION_CUE = re.compile(
    r"\b(?:some|others?|critics|opponents|m(?:ay|ight) (?:say|argue|think|believe|claim)|argues?"
    r"|manche|einige|gegner|kritiker|einw[ae]nd)",
    re.IGNORECASE,
)


def find_next_steps(view: EssayView) -> Iterator[Point]:
    if view.thesis is None:
        yield _report_missing_thesis(view)
        return  # Without a thesis, there is no telling which side anything is on.
    announced = _find_announced_claims(view, view.thesis)
    yield from _check_claims_exist(view, view.thesis)
    yield from _check_support(view, announced)
    yield from _check_announced_claims(view, view.thesis, announced)
    yield from _check_counterclaims(view, view.thesis)
    yield from _check_quotations(view)
    if view.is_essay:
        yield from _check_opposing_side(view, view.thesis)
        yield from _check_conclusion(view, view.thesis)
        yield from _check_opening(view, view.thesis)
        yield from _check_paragraphs(view)


def suggest_extension(view: EssayView, thesis: Component) -> Point:
    """Return a step that suits any essay: more evidence for its least supported claim, or for its thesis."""
    sentence_starts = {sentence.start for sentence in view.layout.sentences}
    sizes = {
        claim: sum(count_words(passage.text) for passage in evidence)
        for part in view.get_parts("claim")
        if part.start in sentence_starts
        and view.get_confidence(part) > MIN_EXTENDED_CLAIM_CONFIDENCE
        and (claim := view.get_main_component(part))
        and (evidence := view.get_evidence(claim))
    }
    if not sizes:
        return Point("next_step", [thesis], {"thesis": view.quote_component(thesis)}, 1.0, "thesis")
    claim = min(sizes, key=sizes.__getitem__)
    return Point("next_step", [claim], {"claim": view.quote_component(claim)}, 1.0)


def _report_missing_thesis(view: EssayView) -> Point:
    claims = [component for component in view.essay.components if component.type == "claim"]
    is_summary = not claims and len(_REPORTING.findall(view.essay.text)) >= 2
    quotations = {"opening": _quote_start(view.layout.sentences[0].text)}
    confidence = view.get_absence_probability("position")
    return Point("summary_only" if is_summary else "no_thesis", claims, quotations, confidence)


def _find_announced_claims(view: EssayView, thesis: Component) -> list[Part]:
    """Return the claims that the introduction lists: in its paragraph, or in a run right after the thesis."""
    claims = view.get_parts("claim")
    if len(view.layout.paragraphs) >= 3:
        introduction = {0, view.get_paragraph_index(thesis)}
        return [claim for claim in claims if view.get_paragraph_index(claim) in introduction]
    following = (part for part in view.essay.parts if part.start >= thesis.end)
    return list(takewhile(lambda part: part.type == "claim", following))


def _check_claims_exist(view: EssayView, thesis: Component) -> Iterator[Point]:
    if any(c.type == "claim" and view.sides[c.id] == "support" for c in view.essay.components):
        return
    confidence = view.get_absence_probability("claim")
    if not any(c.type == "premise" and view.sides[c.id] == "support" for c in view.essay.components):
        confidence *= view.get_absence_probability("evidence")
        yield Point("no_claims", [thesis], {"thesis": view.quote_component(thesis)}, confidence)
    elif view.is_essay:
        yield Point("no_claims", [thesis], {"thesis": view.quote_component(thesis)}, confidence, "implicit")


def _check_support(view: EssayView, announced: list[Part]) -> Iterator[Point]:
    if not view.is_essay and len(view.layout.paragraphs) < 3:
        return  # In a short argument, the claims are themselves the thesis's reasons.
    parts, text, spared = view.essay.parts, view.essay.text, set(announced)
    has_full_paragraphs = len(view.layout.sentences) >= MIN_MEAN_SENTENCE_COUNT * len(view.layout.paragraphs)
    paragraphs_with_evidence = {
        view.layout.get_paragraph_index(offset)
        for part in view.get_parts("evidence")
        for offset in (part.start, part.end - 1)
    }
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        claim = view.get_main_component(part)
        if part.type != "claim" or part in spared or claim is None:
            continue
        paragraph = view.layout.paragraphs[view.get_paragraph_index(part)]
        end = following.start if following else len(text)
        if count_words(text[part.end : end]) >= MIN_PASSAGE_WORD_COUNT:
            continue
        stands_alone = (
            has_full_paragraphs and len(view.layout.get_sentences(paragraph.start, paragraph.end)) == 1
        )
        is_new_point = bool(ENUMERATOR.match(view.layout.get_sentences(part.start, part.end)[0].text))
        confidence, quotations = (
            view.get_confidence(part, is_new_point or stands_alone),
            {"claim": view.quote_component(claim)},
        )
        if not (is_new_point or view.is_confirmed):
            confidence = min(confidence, MAX_LONE_CLAIM_CONFIDENCE)
        if evidence := view.get_evidence(claim):
            is_thin = sum(count_words(passage.text) for passage in evidence) < MIN_EVIDENCE_WORD_COUNT
            if is_thin and view.is_essay and count_words(paragraph.text) < 2 * MIN_EVIDENCE_WORD_COUNT:
                yield Point("thin_evidence", [claim], quotations, confidence)
            continue
        if following and following.type == "evidence":
            continue
        # Evidence elsewhere in the paragraph may be meant for this claim too, unless that opens a new point.
        is_continued = (
            following
            and following.type == "claim"
            and following.start < paragraph.end
            and not ENUMERATOR.match(following.text)
        )
        if is_continued or (view.get_paragraph_index(part) in paragraphs_with_evidence and not is_new_point):
            continue
        if not any(relation_type == "support" for _, relation_type in view.children[claim.id]):
            end = min(following.end, paragraph.end) if following else end
            confidence *= view.get_absence_probability("evidence", part.end, max(end, part.end))
            yield Point("unsupported_claim", [claim], quotations, confidence)


def _check_announced_claims(view: EssayView, thesis: Component, announced: list[Part]) -> Iterator[Point]:
    """A listed claim is undeveloped if the body has fewer points than the list, and none of its words."""
    listed = [
        part
        for part in announced
        if (claim := view.get_main_component(part)) and not view.get_evidence(claim)
    ]
    listed = [part for part in listed if part.start > thesis.start]
    if len(listed) < 2 or not view.is_essay or 2 * listed[-1].end > len(view.essay.text):
        return
    body_end = next(
        (part.start for part in view.get_parts("conclusion") if part.start > listed[-1].end), None
    )
    body = [
        part for part in view.essay.parts if listed[-1].end <= part.start < (body_end or len(view.essay.text))
    ]
    point_count = max(sum(part.type == name for part in body) for name in ("claim", "evidence"))
    if point_count >= len(listed):
        return
    body_stems, thesis_stems = _get_stems(view.essay.text[listed[-1].end : body_end]), _get_stems(thesis.text)
    is_list = len(view.layout.get_sentences(listed[0].start, listed[-1].end)) == 1
    for part in listed:
        stems = _get_stems(part.text) - thesis_stems
        if stems and not stems & body_stems:
            quotations = {"claim": view.quote_part(part)}
            yield Point(
                "undeveloped_point", view.members[part], quotations, view.get_confidence(part, is_list)
            )


def _check_counterclaims(view: EssayView, thesis: Component) -> Iterator[Point]:
    """An objection is answered by an attack on it or its reasons, or by the writer's side after it."""
    parts, paragraphs = view.essay.parts, view.layout.paragraphs
    for index, part in enumerate(parts):
        objection = view.get_main_component(part)
        paragraph_index = view.get_paragraph_index(part)
        # A thesis that comes later weighs the objection, and the body answers what the introduction concedes.
        if (
            part.type != "counterclaim"
            or not objection
            or part.start < thesis.start
            or paragraph_index == 0 < len(paragraphs) - 1
        ):
            continue
        descendants = view.get_descendants(objection)
        later = (parts[other] for other in range(index + 1, len(parts)))
        answer = next((other for other in later if other.type not in ("evidence", "counterclaim")), None)
        paragraph_end = paragraphs[paragraph_index].end
        is_answered = answer and (
            answer.type == "rebuttal" or (answer.type == "claim" and answer.start < paragraph_end)
        )
        if not is_answered and all(relation_type == "support" for _, relation_type in descendants):
            end = max(
                paragraph_end if len(paragraphs) > 1 else 0, answer.start if answer else len(view.essay.text)
            )
            confidence = view.get_confidence(part, has_cue=bool(_OBJECTION_CUE.search(part.text)))
            confidence *= view.get_absence_probability("rebuttal", part.start, end)
            components = [objection, *(component for component, _ in descendants)]
            yield Point(
                "unanswered_counter_argument",
                components,
                {"objection": view.quote_component(objection)},
                confidence,
            )


def _check_quotations(view: EssayView) -> Iterator[Point]:
    """A quotation is unexplained if it ends both its evidence and its paragraph."""
    for part in view.get_parts("evidence"):
        paragraph = view.layout.paragraphs[view.layout.get_paragraph_index(part.end - 1)]
        if paragraph.end <= part.end + 2 and (match := _FINAL_QUOTATION.search(paragraph.text[-700:])):
            yield Point(
                "unexplained_evidence",
                view.members[part][-1:],
                {"quotation": match[1]},
                view.get_confidence(part),
            )


def _check_opposing_side(view: EssayView, thesis: Component) -> Iterator[Point]:
    if "attack" not in view.sides.values():
        confidence = view.get_absence_probability("counterclaim")
        yield Point("no_counter_argument", [thesis], {"thesis": view.quote_component(thesis)}, confidence)


def _check_conclusion(view: EssayView, thesis: Component) -> Iterator[Point]:
    last_thesis = [component for component in view.essay.components if component.type == "major_claim"][-1]
    conclusion = next((part for part in view.get_parts("conclusion") if part.start > thesis.start), None)
    if _is_in_ending(view, last_thesis) or (conclusion and last_thesis.start >= conclusion.start):
        return
    ending = " ".join(view.layout.paragraphs[-1].text.split()[-ANCHOR_WORD_COUNT:])
    quotations = {"thesis": view.quote_component(thesis), "ending": f"… {ending}"}
    if conclusion is None:
        confidence = view.get_absence_probability("conclusion", thesis.end)
        yield Point("no_conclusion", [thesis], quotations, confidence)
    elif 2 * len((stems := _get_stems(thesis.text)) & _get_stems(conclusion.text)) < len(stems):
        confidence = view.get_confidence(conclusion) * view.get_absence_probability(
            "major_claim", conclusion.start
        )
        yield Point("conclusion_without_thesis", [thesis, *view.members[conclusion]], quotations, confidence)


def _check_opening(view: EssayView, thesis: Component) -> Iterator[Point]:
    first = view.essay.parts[0]
    if (
        first.type == "position"
        and count_words(view.essay.text[view.layout.paragraphs[0].start : first.start]) < 5
    ):
        confidence = view.get_confidence(first) * view.get_absence_probability("lead")
        yield Point(
            "no_lead", [thesis], {"opening": _quote_start(view.layout.paragraphs[0].text)}, confidence
        )


def _check_paragraphs(view: EssayView) -> Iterator[Point]:
    paragraph = max(view.layout.paragraphs, key=lambda span: len(span.text))
    if (
        view.word_count > MAX_SINGLE_PARAGRAPH_WORD_COUNT
        and count_words(paragraph.text) > 0.9 * view.word_count
    ):
        starts = [
            part for part in view.essay.parts[2:] if part.type in ("claim", "counterclaim", "conclusion")
        ]
        sentence_starts = {sentence.start for sentence in view.layout.sentences}
        if part := max(
            starts, key=lambda p: (p.start in sentence_starts, view.get_confidence(p)), default=None
        ):
            yield Point(
                "no_paragraphs",
                view.members[part][:1],
                {"passage": _quote_start(view.layout.get_sentences(part.start, part.end)[0].text)},
                1.0,
            )


def _is_in_ending(view: EssayView, component: Component) -> bool:
    paragraphs = view.layout.paragraphs
    start, end = paragraphs[0].start, paragraphs[-1].end
    is_in_last_paragraph = len(paragraphs) >= 3 and component.start >= paragraphs[-1].start
    return is_in_last_paragraph or component.end > end - ENDING_SHARE * (end - start)


def _quote_start(text: str) -> str:
    words = text.split()
    return " ".join(words[:ANCHOR_WORD_COUNT]) + " …" * (len(words) > ANCHOR_WORD_COUNT)


def _get_stems(text: str) -> set[str]:
    """Return the first four letters of each content word."""
    return {word[:4] for word in _CONTENT_WORD.findall(text.lower()) if word not in _STOP_WORDS}
