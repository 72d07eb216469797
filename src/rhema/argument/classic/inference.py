"""From verdicts to labels: by the pipeline (BASE, section 4), or by joint inference (OUR, section 5)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import log

from rhema.argument.classic.labels import COMPONENTS, NONE, RELATIONS
from rhema.argument.classic.verdicts import Verdicts
from rhema.argument.decoding.program import Program, build_expected_f_program
from rhema.argument.decoding.schema import Schema
from rhema.argument.decoding.solver import solve
from rhema.argument.scores import Scores
from rhema.domain.essay import ComponentType, RelationType

#: In seconds. The tables need the optimum, so this only stops a run that would never end.
TIME_LIMIT = 600.0


@dataclass(frozen=True)
class Labels:
    """Candidates are named by their index. A pipeline's labels need not form a graph."""

    components: Mapping[int, ComponentType]
    #: Source, target and type.
    relations: Sequence[tuple[int, int, RelationType]]


def pipeline(verdicts: Verdicts) -> Labels:
    """Give each candidate and each pair its likeliest class."""
    types = (COMPONENTS[label] for label in verdicts.components.argmax(1))
    relations = []
    for (i, j), label in zip(verdicts.pairs, verdicts.relations.argmax(1), strict=True):
        if relation := RELATIONS[label]:
            name, forwards = relation
            relations.append((i, j, name) if forwards else (j, i, name))
    return Labels({i: name for i, name in enumerate(types) if name}, relations)


def joint(program: Program, schema: Schema) -> Labels:
    chosen = solve(program, schema, TIME_LIMIT)
    links = zip(program.scores.links, program.y, strict=True)
    return Labels(
        {i: name for i, x in enumerate(program.x) for name, v in x.items() if v in chosen},
        [(link.source, link.target, name) for link, y in links for name, v in y.items() if v in chosen],
    )


def f_score_objective(
    verdicts: Verdicts, component_alpha: float, relation_alpha: float, penalty: float = 1.0
) -> Program:
    """Equations 17 to 20. Each expected false component counts `penalty` times, as section 6.4 proposes."""
    program = build_expected_f_program(_contenders(verdicts.scores), component_alpha, relation_alpha)
    gains = list(program.gains)
    for candidate, x in zip(verdicts.candidates, program.x, strict=True):
        for name, v in x.items():
            gains[v] -= (penalty - 1) * (1 - component_alpha) * (1 - candidate.types[name])
    return replace(program, gains=gains)


def probability_objective(verdicts: Verdicts) -> Program:
    """Equations 1 and 2. Each takes the log of a one-hot sum, so a label gains its log-odds against none."""
    program = build_expected_f_program(_contenders(verdicts.scores), 1, 1)
    gains = list(program.gains)
    for candidate, x, none in zip(verdicts.candidates, program.x, verdicts.components[:, NONE], strict=True):
        for name, v in x.items():
            gains[v] = log(candidate.types[name] / none) / len(verdicts.accs)
    nones = verdicts.relations[:, NONE].repeat(2)
    for link, y, none in zip(program.scores.links, program.y, nones, strict=True):
        for kind, v in y.items():
            gains[v] = log(link.types[kind] / none) / len(verdicts.pairs)
    return replace(program, gains=gains)


def _contenders(scores: Scores) -> Scores:
    """No constraint tells a support from an attack, so the less likely of the two needs no variable."""
    links = [
        replace(link, types=dict([max(link.types.items(), key=lambda t: t[1])])) for link in scores.links
    ]
    return Scores(scores.candidates, links)
