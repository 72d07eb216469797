"""Write essays as a directory that brat can open and that `read_brat` reads back."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from rhema.argument.stance import derive_stance_edges
from rhema.domain.essay import Essay
from rhema.errors import RhemaError
from rhema.formats.files import atomic_write
from rhema.formats.graphs.brat import RELATIONS, STANCES, TYPES
from rhema.formats.io.file_names import create_file_namer

_CONFIGURATION = """\
[entities]
MajorClaim
Claim
Premise

[relations]
supports\tArg1:Premise|Claim, Arg2:Premise|Claim|MajorClaim
attacks\tArg1:Premise|Claim, Arg2:Premise|Claim|MajorClaim

[events]

[attributes]
Stance\tArg:Claim, Value:For|Against
"""
_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


def write_brat(essays: Iterable[Essay], directory: str | Path) -> None:
    """Write a .txt and an .ann file for each essay, named after its id.

    No file is replaced. A directory with annotations is refused, since someone may have corrected them.
    """
    directory = Path(directory)
    if directory.exists() and not directory.is_dir():
        raise RhemaError("graph.output_not_directory", path=directory)
    existing_paths = list(directory.glob("*"))
    if any(path.suffix.lower() == ".ann" for path in existing_paths):
        raise RhemaError("graph.annotations_exist", path=directory)
    for name, data in generate_brat_files(
        essays, (path.stem for path in existing_paths if path.suffix.lower() == ".txt")
    ):
        if not (directory / name).exists():  # The directory may have a configuration of its own.
            with atomic_write(directory / name) as stream:
                stream.write(data)


def generate_brat_files(
    essays: Iterable[Essay], reserved_stems: Iterable[str] = ()
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each file. No name has one of `reserved_stems`."""
    get_unique_stem = create_file_namer(reserved_stems)
    yield "annotation.conf", _CONFIGURATION.encode()
    for essay in essays:
        name = get_unique_stem(essay.id.replace(" ", "_"))
        yield f"{name}.txt", essay.text.encode(errors="replace")
        yield f"{name}.ann", format_ann_file(essay)


def format_ann_file(essay: Essay) -> bytes:
    return "".join(f"{line}\n" for line in _format_annotations(essay)).encode(errors="replace")


def _format_annotations(essay: Essay) -> Iterator[str]:
    types, relations, stances = ({v: k for k, v in names.items()} for names in (TYPES, RELATIONS, STANCES))
    numbers = {c.id: n for n, c in enumerate(essay.components, 1)}
    for c in essay.components:
        # brat requires one fragment for each line of a span.
        fragments = list(_LINE.finditer(essay.text, c.start, c.end))
        offsets = ";".join(f"{fragment.start()} {fragment.end()}" for fragment in fragments)
        text = " ".join(fragment[0] for fragment in fragments)
        yield f"T{numbers[c.id]}\t{types[c.type]} {offsets}\t{text}"
        if c.stance:
            yield f"A{numbers[c.id]}\tStance T{numbers[c.id]} {stances[c.stance]}"
    edges = [(r.source, r.target, r.type) for r in essay.relations]
    claims = {c.id for c in essay.components if c.type == "claim"}
    implied = {(r.source, r.target, r.type) for r in derive_stance_edges(essay.components)}
    if {edge for edge in edges if edge[0] in claims} == implied:
        edges = [edge for edge in edges if edge not in implied]
    for n, (source, target, relation_type) in enumerate(edges, 1):
        yield f"R{n}\t{relations[relation_type]} Arg1:T{numbers[source]} Arg2:T{numbers[target]}"
