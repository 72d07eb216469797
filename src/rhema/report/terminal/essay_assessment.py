"""The rubric and the comparison with a previous draft, which follow an essay's outline."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from rhema.argument.handback import format_rubric_rows
from rhema.domain.essay import Essay
from rhema.i18n import render_message
from rhema.report.drafts import format_draft_lines
from rhema.text.normalization import collapse_whitespace


def print_assessment(essay: Essay, console: Console) -> None:
    sections = {
        "essay_file.rubric": [
            f"{name} ({mark.strip()}) {detail}" for name, mark, detail in format_rubric_rows(essay)
        ],
        "draft.title": list(format_draft_lines(essay)),
    }
    for code, lines in sections.items():
        if lines:
            console.print(Text(render_message(code, essay.language, {}), "bold"))
            items = Table.grid(padding=(0, 1))
            for line in lines:
                items.add_row("•", Text(collapse_whitespace(line), overflow="fold"))
            console.print(items, "")
