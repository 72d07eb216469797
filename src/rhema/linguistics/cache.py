"""Parses kept on disk, for training and the papers' tables.

A parse holds its text. So nothing that maps, grades or marks a user's text may import this module.
"""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from itertools import islice
from typing import TYPE_CHECKING

from rhema.directories import get_cache_directory
from rhema.errors import RhemaError
from rhema.linguistics.pipelines import Text, load_pipeline, parse_texts

if TYPE_CHECKING:
    from spacy.tokens import Doc

CACHE_FILE = "parses.sqlite"
_BATCH_SIZE = 1000


def parse_cached(texts: Sequence[Text], language: str, *, one_sentence: bool = False) -> list[Doc]:
    """Parse `texts`, reusing the parses that earlier runs stored."""
    nlp = load_pipeline(language)
    import spacy
    from spacy.tokens import Doc

    setting = (spacy.__version__, language, nlp.meta["version"], one_sentence)
    keys = {text: hashlib.sha256(ascii((setting, text)).encode()).digest() for text in texts}
    docs: dict[Text, Doc] = {}
    path = get_cache_directory() / CACHE_FILE
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            connection.execute("CREATE TABLE IF NOT EXISTS parses (key BLOB PRIMARY KEY, doc BLOB)")
            for text, key in keys.items():
                for (stored,) in connection.execute("SELECT doc FROM parses WHERE key = ?", [key]).fetchall():
                    docs[text] = Doc(nlp.vocab).from_bytes(stored)
            unparsed = iter([text for text in keys if text not in docs])
            while batch := list(islice(unparsed, _BATCH_SIZE)):
                docs.update(zip(batch, parse_texts(batch, language, one_sentence=one_sentence), strict=True))
                rows = [(keys[text], docs[text].to_bytes(exclude=["tensor", "user_data"])) for text in batch]
                with connection:
                    connection.executemany("INSERT OR REPLACE INTO parses VALUES (?, ?)", rows)
    except (OSError, sqlite3.Error) as error:
        raise RhemaError("cache.not_writable", path=path, cause=str(error)) from error
    return [docs[text] for text in texts]
