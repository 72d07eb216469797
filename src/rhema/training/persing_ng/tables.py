"""The paper's tables as Markdown: our figures, with the paper's under them."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from rhema.argument.matching import Match, ScoredItem, find_matches
from rhema.domain.essay import Essay
from rhema.training.papers import format_table
from rhema.training.persing_ng import experiments, published
from rhema.training.persing_ng.figures import AVERAGE, Figures, error_reduction, figures, mean, p_values
from rhema.training.persing_ng.folds import FOLDS, folds
from rhema.training.persing_ng.instances import EssayExample
from rhema.training.persing_ng.systems import Bench, Outcome
from rhema.training.persing_ng.tuning import Setting

log = logging.getLogger(__name__)

MATCHES: Mapping[Match, str] = {"half": "approximate", "exact": "exact"}
#: For each row of a table, the outcome of each fold or essay.
Rows = Mapping[str, Sequence[Outcome]]


def tables(essays: Sequence[Essay], *, seed: int = 0, neural: bool = False) -> Iterator[str]:
    """Run all the experiments, and yield each table."""
    splits = folds(essays, seed)
    examples = {essay: EssayExample(essay) for essay in essays}
    yield _coverage(list(examples.values()))
    results, proposals = defaultdict(list), defaultdict(list)
    settings = []
    parts = [[[examples[e] for e in part] for part in (f.train, f.dev, f.test)] for f in splits]
    for number, (train, dev, test) in enumerate(parts, 1):
        log.info("Fold %d of %d", number, FOLDS)
        bench = Bench(train)
        settings.append(tuned := bench.tune_as_in_the_paper(dev))
        for name, outcome in experiments.results(bench, tuned, dev, test).items():
            results[name].append(outcome)
        for name, outcome in experiments.proposals(bench, tuned, dev, test).items():
            proposals[f"+ {name}"].append(outcome)
        if number == 1:
            ablations = experiments.ablations(bench, tuned, dev)
    if neural:
        from rhema.training.persing_ng.neural_scores import neural_scores

        for fold, (_, dev, test) in zip(splits, parts, strict=True):
            results["neural"].append(experiments.neural(neural_scores(fold), dev, test))
    yield from (_table_3(results, match) for match in MATCHES)
    yield _table_4(ablations)
    yield _proposals({"OUR": results["OUR"], **proposals})
    yield _settings(settings)


def _coverage(examples: Sequence[EssayExample]) -> str:
    rows = []
    for match, name in MATCHES.items():
        found = []
        for example in examples:
            gold = [ScoredItem("", item.spans) for item in example.gold[0]]
            found += find_matches(gold, [ScoredItem("", (span,)) for span in example.ranges], match)
        rows.append([name, f"{100 * sum(found) / max(1, len(found)):.1f}", str(published.COVERAGE[match])])
    each = sum(len(example.accs) for example in examples) / len(examples)
    return format_table(
        f"Components among the {each:.0f} candidates of an essay", ["match", "here", "paper"], rows
    )


def _compared(
    rows: Rows, match: Match, level: float, columns: Sequence[str]
) -> Iterator[tuple[str, Figures, list[str]]]:
    """Yield each row's name, figures and cells. Bold is a p under `level` against the first row."""
    units = {name: [figures(outcome, match) for outcome in outcomes] for name, outcomes in rows.items()}
    first = next(iter(units.values()))
    for name, own in units.items():
        average, p = mean(own), p_values(own, first)
        yield name, average, _cells(average, p, level, columns, own is first)


def _cells(row: Figures, p: Figures, level: float, columns: Sequence[str], first: bool) -> list[str]:
    cells = [("**{:.1f}**" if p[column] < level else "{:.1f}").format(row[column]) for column in columns]
    return [*cells, "" if first else "<.001" if p[AVERAGE] < 0.001 else f"{p[AVERAGE]:.3f}".removeprefix("0")]


def _paper(name: str, row: Sequence[float]) -> list[str]:
    return [f"*{name}, paper*", *(f"*{figure:.1f}*" for figure in row), ""]


def _table_3(results: Rows, match: Match) -> str:
    compared = list(_compared(results, match, 0.002, published.COLUMNS_3))
    paper, lines = published.TABLE_3[match], []
    for name, row, cells in compared:
        saved = error_reduction(row[AVERAGE], compared[0][1][AVERAGE])
        lines.append([name, *cells, f"{saved:.1f}%" * (name != "BASE")])
        if name in paper:
            saved = error_reduction(paper[name][-1], paper["BASE"][-1])
            lines.append([*_paper(name, paper[name]), f"*{saved:.1f}%*" * (name != "BASE")])
    title = f"Table 3, {MATCHES[match]} match (bold: p < .002 against BASE)"
    return format_table(title, ["system", *published.COLUMNS_3, "p", "error reduction"], lines)


def _table_4(ablations: Mapping[str, Outcome]) -> str:
    """One development set has no folds, so the test pairs its essays."""
    by_essay = {name: [figures([essay]) for essay in outcome] for name, outcome in ablations.items()}
    lines = []
    for name, outcome in ablations.items():
        p = p_values(by_essay[name], by_essay["ALL"])
        cells = _cells(figures(outcome), p, 0.05, published.COLUMNS_4, name == "ALL")
        removed, paper = published.TABLE_4[name]
        lines += [[f"{name}{removed}", *cells], _paper(name, paper)]
    title = "Table 4, on the first fold's development set (bold: p < .05 against ALL)"
    return format_table(title, ["without", *published.COLUMNS_4, "p"], lines)


def _proposals(rows: Rows) -> str:
    columns = ("MC-F", *published.COLUMNS_4)
    compared = list(_compared(rows, "half", 0.05, columns))
    lines = [
        [name, *cells, f"{row[AVERAGE] - compared[0][1][AVERAGE]:+.1f}" * (name != "OUR")]
        for name, row, cells in compared
    ]
    title = "The authors' proposals, approximate match (bold: p < .05 against OUR)"
    return format_table(title, ["system", *columns, "p", "gain"], lines)


def _settings(settings: Sequence[Setting]) -> str:
    def dropped(setting: Setting, field: str) -> str:
        return ", ".join(g for g in getattr(Setting(), field) if g not in getattr(setting, field)) or "none"

    lines = [
        [str(n), str(s.component_alpha), dropped(s, "component_groups"), dropped(s, "relation_groups")]
        for n, s in enumerate(settings, 1)
    ]
    return format_table(
        "What tuning chose", ["fold", "alpha", "ACI features dropped", "RI features dropped"], lines
    )
