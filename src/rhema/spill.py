"""A list, a sort and a dict that move to disk as they grow, so that memory does not grow with the input.

Items are pickled into unnamed temporary files, which only this process reads and which vanish with it.
"""

import pickle
import sqlite3
import tempfile
import threading
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import IO, Any

MAX_IN_MEMORY_ITEMS = 20_000
_CHUNK_SIZE = 250


def create_temporary_file() -> IO[bytes]:
    return tempfile.SpooledTemporaryFile(1_000_000)


class DiskBackedList[Item](Sequence[Item]):
    """An append-only list."""

    def __init__(self) -> None:
        self._lock, self._file = threading.Lock(), create_temporary_file()
        weakref.finalize(self, self._file.close)
        #: The offset of each chunk in the file, and of the end of the last one.
        self._offsets = [0]
        self._tail: list[Item] = []

    def append(self, item: Item) -> None:
        self._tail.append(item)
        if len(self._tail) == _CHUNK_SIZE:
            self._file.seek(self._offsets[-1])
            self._file.write(pickle.dumps(self._tail))
            self._offsets.append(self._file.tell())
            self._tail = []

    def _read_chunk(self, index: int) -> list[Item]:
        if index == len(self._offsets) - 1:
            return self._tail
        with self._lock:
            self._file.seek(self._offsets[index])
            data = self._file.read(self._offsets[index + 1] - self._offsets[index])
        return pickle.loads(data)

    def __len__(self) -> int:
        return _CHUNK_SIZE * (len(self._offsets) - 1) + len(self._tail)

    def __iter__(self) -> Iterator[Item]:
        return chain.from_iterable(map(self._read_chunk, range(len(self._offsets))))

    def __getitem__(self, key: Any) -> Any:
        indices = range(len(self))[key]
        if isinstance(indices, int):
            return self._read_chunk(indices // _CHUNK_SIZE)[indices % _CHUNK_SIZE]
        chunk_indices = {index // _CHUNK_SIZE for index in indices}
        chunks = {index: self._read_chunk(index) for index in chunk_indices}
        return [chunks[index // _CHUNK_SIZE][index % _CHUNK_SIZE] for index in indices]


def collect_items[Item](items: Iterable[Item]) -> Sequence[Item]:
    """Return `items` as a list, or as a `DiskBackedList` from `MAX_IN_MEMORY_ITEMS` on."""
    items = iter(items)
    head = list(islice(items, MAX_IN_MEMORY_ITEMS))
    if len(head) < MAX_IN_MEMORY_ITEMS:
        return head
    collected: DiskBackedList[Item] = DiskBackedList()
    for item in chain(head, items):
        collected.append(item)
    return collected


def _create_temporary_database(table: str) -> sqlite3.Connection:
    connection = sqlite3.connect("", check_same_thread=False)
    connection.executescript(f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -8000; CREATE TABLE {table};")
    return connection


def sort_items[Item](items: Iterable[Item], key: Callable[[Item], tuple[str | float, ...]]) -> Iterator[Item]:
    """Yield `items` in the order of `key`. The sort is stable."""
    items = iter(items)
    head = list(islice(items, MAX_IN_MEMORY_ITEMS))
    if len(head) < MAX_IN_MEMORY_ITEMS:
        yield from sorted(head, key=key)
        return
    columns = [f"key{index}" for index in range(len(key(head[0])))]
    rows = ((*map(_encode_sort_key, key(item)), pickle.dumps(item)) for item in chain(head, items))
    with closing(_create_temporary_database(f"items ({', '.join(columns)}, item)")) as connection:
        connection.executemany(f"INSERT INTO items VALUES ({'?, ' * len(columns)}?)", rows)
        head.clear()
        for (data,) in connection.execute(f"SELECT item FROM items ORDER BY {', '.join(columns)}, rowid"):
            yield pickle.loads(data)


def _encode_sort_key(value: str | float) -> bytes | float:
    return value.encode(errors="surrogatepass") if isinstance(value, str) else value


class DiskBackedDict:
    """A dict whose keys are text, numbers or tuples of them. To change a value, assign it again."""

    def __init__(self) -> None:
        self._recent: dict[Hashable, Any] = {}
        self._connection: sqlite3.Connection | None = None

    def get(self, key: Hashable, default: Any = None) -> Any:
        if key in self._recent or not self._connection:
            return self._recent.get(key, default)
        sql = "SELECT value FROM entries WHERE key = ?"
        row = self._connection.execute(sql, [_encode_key(key)]).fetchone()
        return pickle.loads(row[0]) if row else default

    def __setitem__(self, key: Hashable, value: Any) -> None:
        if len(self._recent) >= MAX_IN_MEMORY_ITEMS:
            self._flush()
        self._recent[key] = value

    def _flush(self) -> None:
        if not self._connection:
            self._connection = _create_temporary_database("entries (key PRIMARY KEY, value) WITHOUT ROWID")
            weakref.finalize(self, self._connection.close)
        rows = sorted((_encode_key(key), pickle.dumps(value)) for key, value in self._recent.items())
        self._connection.executemany("REPLACE INTO entries VALUES (?, ?)", rows)
        self._recent.clear()


def _encode_key(key: Hashable) -> str:
    return ascii(tuple(key) if isinstance(key, tuple) else key)


def has_duplicates(values: Iterable[Hashable]) -> bool:
    seen = DiskBackedDict()
    for value in values:
        if seen.get(value):
            return True
        seen[value] = True
    return False
