"""Our feedback as a draft, under the teacher's decisions to accept, edit or dismiss each point."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from rhema.argument.handback import create_handback
from rhema.domain.essay import Essay, Feedback
from rhema.projects.repository.essays import FeedbackDecision

#: An essay can have several points of these kinds, one for each passage.
_PASSAGE_KINDS = {
    *("unsupported_claim", "undeveloped_point", "unanswered_counter_argument", "unexplained_evidence"),
    *("thin_evidence", "supported_claim", "answered_counter_argument"),
}

#: Without a decision, a point is a "draft", which is handed back, or else only "offered" to the teacher.
type PointState = Literal["draft", "offered", "accepted", "dismissed"]


@dataclass(frozen=True)
class DraftPoint:
    #: It outlasts a new wording of the point, as when a confirmed map turns a question into a statement.
    key: str
    #: In the teacher's wording, if she edited it.
    point: Feedback
    is_strength: bool
    state: PointState

    @property
    def is_handed_back(self) -> bool:
        return self.state in ("draft", "accepted")


def get_draft_points(essay: Essay, decisions: Mapping[str, FeedbackDecision]) -> list[DraftPoint]:
    """Return the best strengths, the next steps, then further strengths.

    An edited point stays even if the map no longer yields it.
    """
    handback, texts = create_handback(essay), {component.id: component.text for component in essay.components}
    drafts: dict[str, DraftPoint] = {}
    for point in (*essay.strengths, *essay.feedback):
        key = point.kind
        if point.components and point.kind in _PASSAGE_KINDS:
            key += f"-{zlib.crc32(texts.get(point.components[0], '').encode(errors='replace')):x}"
        while key in drafts:
            key += "-"
        state: PointState = "draft" if point in (*handback.strengths, *handback.feedback) else "offered"
        drafts[key] = DraftPoint(key, point, point in essay.strengths, state)
    ranks = {key: 2 for key, draft in drafts.items() if draft.is_strength and draft.state == "offered"}
    for key, decision in decisions.items():
        if key in drafts or decision.message:
            point = drafts[key].point if key in drafts else replace(decision.point, components=())
            point = replace(point, message=decision.message or point.message)
            drafts[key] = DraftPoint(
                key, point, decision.is_strength, "accepted" if decision.is_accepted else "dismissed"
            )
    return sorted(drafts.values(), key=lambda draft: ranks.get(draft.key, int(not draft.is_strength)))


def replace_feedback[EssayType: Essay](essay: EssayType, drafts: Iterable[DraftPoint]) -> EssayType:
    drafts = list(drafts)
    return replace(
        essay,
        strengths=tuple(draft.point for draft in drafts if draft.is_strength),
        feedback=tuple(draft.point for draft in drafts if not draft.is_strength),
    )
