"""Mutated brat and CoNLL files are read or rejected. RHEMA_FUZZ_SECONDS extends the run, for each format."""

import io
import os
import random
import time
from itertools import count
from pathlib import PurePosixPath

import pytest

from rhema.domain.essay import Essay
from rhema.errors import InputError
from rhema.formats.graphs.brat import read_brat_sources
from rhema.formats.graphs.conll import parse_conll
from rhema.formats.graphs.conll_writer import write_conll
from rhema.formats.io.sources import Source

FUZZ_SECONDS = float(os.environ.get("RHEMA_FUZZ_SECONDS", 0))
MIN_CASE_COUNT = 300

TEXT = "Fares must go. Free buses cut traffic.\nFew drive then."
BRAT = (
    "T1\tMajorClaim 0 13\tFares must go\nT2\tClaim 15 37\tFree buses cut traffic\nA1\tStance T2 For\n"
    "T3\tPremise 39 42;43 53\tFew drive then\nR1\tsupports Arg1:T3 Arg2:T2\n#1\tAnnotatorNotes T1\tok\n"
)
FRAGMENTS = [
    *"\t\n\r ;:|=%#*-_0912\0\ufeffß²😊\u2028",
    *("\n\n", "\n\n\n", "999999999", "-1", "T1", "T2", "R1", "A1", "Stance", "Arg1:", "Against", "O", "_de"),
    *(
        "B-Premise:1:Attack",
        "B-Premise:0",
        "I-Claim",
        "B-MajorClaim",
        "Id=",
        "Empty=Yes",
        "Before=",
        "-DOCSTART-",
    ),
]


def parse_brat(annotations):
    files = {"a.ann": annotations, "a.txt": TEXT}
    return list(
        read_brat_sources([Source(PurePosixPath(name), text.encode) for name, text in files.items()], "en")
    )


def create_conll(**options):
    stream = io.BytesIO()
    write_conll(parse_brat(BRAT) * 2, stream, **options)
    return stream.getvalue().decode()


def mutate(text, generator):
    for _ in range(generator.randint(1, 6)):
        start = generator.randrange(len(text) + 1)
        end = start + generator.choice([0, 0, 1, 1, 3, 10, 40])
        copy = text[generator.randrange(len(text) + 1) :][: generator.randrange(40)]
        text = text[:start] + generator.choice(["", copy, *generator.choices(FRAGMENTS, k=3)]) + text[end:]
    return text


@pytest.mark.timeout(FUZZ_SECONDS + 60)
@pytest.mark.parametrize("format", ["brat", "conll"])
def test_mutated_file_is_read_or_rejected(format):
    samples = [BRAT] if format == "brat" else [create_conll(), create_conll(level="paragraph", absolute=True)]
    deadline, essay_count = time.monotonic() + FUZZ_SECONDS, 0
    for seed in count():
        if seed >= MIN_CASE_COUNT and time.monotonic() > deadline:
            break
        generator = random.Random(seed)
        content = mutate(generator.choice(samples), generator)
        try:
            results = (
                parse_brat(content)
                if format == "brat"
                else list(parse_conll(content, PurePosixPath("a"), "en"))
            )
        except InputError as error:
            assert error.code, seed
            continue
        for result in results:
            if not isinstance(result, Essay):
                assert result.code, seed
                continue
            essay_count += 1
            ids = {component.id for component in result.components}
            assert all(result.text[c.start : c.end] == c.text for c in result.components), seed
            assert all({relation.source, relation.target} <= ids for relation in result.relations), seed
    assert essay_count
    print(f"{format}: {seed} cases")
