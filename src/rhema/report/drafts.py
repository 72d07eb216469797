"""The comparison with a previous draft, as plain lines in the essay's language."""

from collections import Counter
from collections.abc import Iterator

from rhema.domain.essay import REVISION_TYPES, Essay
from rhema.i18n import render_message


def format_draft_lines(essay: Essay, *, with_sentences: bool = True) -> Iterator[str]:
    """Yield a summary, the status of the earlier feedback, and each revision. Nothing for a first draft."""
    if essay.revisions is None:
        return

    def render(key: str, **parameters: object) -> str:
        return render_message(f"draft.{key}", essay.language, parameters)

    yield render("summary", **count_revisions(essay))
    for point in essay.previous_feedback or ():
        yield f"{render(point.status)}: {point.message}"
    for revision in essay.revisions if with_sentences else ():
        texts = dict.fromkeys(" ".join(span.text.split()) for span in (revision.old, revision.new) if span)
        yield f"{render(revision.type)}: {' → '.join(texts)}"


def count_revisions(essay: Essay) -> dict[str, int]:
    counts = Counter(revision.type for revision in essay.revisions or ())
    return {revision_type: counts[revision_type] for revision_type in REVISION_TYPES}
