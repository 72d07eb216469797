"""Mutated tables raise nothing but `InputError`. Set RHEMA_FUZZ_SECONDS to go on beyond the fixed seeds."""

import io
import os
import random
import time
import zipfile
from itertools import count

from table_helpers import CASES, suggest_grade

from rhema.errors import RhemaError
from rhema.formats.answers import parse_answers, parse_key
from rhema.formats.grades import write_grades
from rhema.i18n import translate

MIN_SEED_COUNT = 400
PIECES = [
    *(
        b",",
        b";",
        b"\t",
        b"|",
        b'"',
        b'""',
        b"\n",
        b"\r",
        b"\r\n",
        b"\0",
        b"\xff",
        b"-",
        b"'",
        b"<p>",
        b"0",
        b"1e99",
    ),
    *(
        b"Name,",
        b"Mark,",
        b"Answer,",
        b"Response 1,",
        b"Punkte,",
        b"Total",
        b"Model answer",
        b"1/0",
        b"%",
        b"\xc2\xb2",
    ),
    *(
        b"ItemID,ItemType,",
        b"7: Q,2.0,",
        b"suggestion,confidence,",
        b"Timestamp,",
        b'{"answer": ',
        b"Status,",
    ),
]
FORMATS = ("csv", "moodle", "canvas") * 5 + ("xlsx", "html", "handback")


def mutate_text(data, rng):
    for _ in range(rng.randint(1, 6)):
        start = rng.randrange(len(data) + 1)
        other = rng.randrange(len(data) + 1)
        insertion = rng.choice([rng.choice(PIECES), b"", data[other : other + rng.randrange(60)]])
        data = data[:start] + insertion + data[start + rng.choice([0, 0, 1, 5, 30]) :]
    return data


def mutate_file(data, rng):
    if not data.startswith(b"PK"):
        return mutate_text(data, rng)
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(result := io.BytesIO(), "w") as copy:
        target = rng.choice(source.namelist())
        for name in source.namelist():
            copy.writestr(name, mutate_text(source.read(name), rng) if name == target else source.read(name))
    return result.getvalue()


def test_mutated_tables_are_parsed_or_refused():
    files = {path.name: path.read_bytes() for path in sorted(CASES.iterdir())}
    samples = [name for name in files if "-key." not in name]
    deadline = time.monotonic() + float(os.environ.get("RHEMA_FUZZ_SECONDS", 0))
    parsed_count = 0
    for seed in count():
        if seed >= MIN_SEED_COUNT and time.monotonic() > deadline:
            break
        rng = random.Random(seed)
        name = rng.choice(samples)
        key = files.get(name.replace(".csv", "") + "-key.csv", b"question,reference\n1,dense\n")
        try:
            key_rows = parse_key(mutate_text(key, rng) if rng.random() < 0.2 else key)
            table = parse_answers(mutate_file(files[name], rng), key_rows)
            parsed_count += 1
            messages = write_grades(
                map(suggest_grade, table), io.BytesIO(), rng.choice(FORMATS), table, boundaries="1-6"
            )
            messages += table.notes
        except RhemaError as error:
            messages = [error.message]
        except BaseException as error:
            error.add_note(f"seed={seed}, sample={name}")
            raise
        assert all(translate(message, "de") != message for message in messages), seed
    print(f"{seed} seeds, {parsed_count} parsed")
    assert parsed_count > seed / 3
