"""Expansion of input paths into files, each with the name that results use as its id."""

import os
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from rhema.errors import Failure
from rhema.formats.files import JOURNAL_SUFFIX, PARTIAL_SUFFIX, STDIN
from rhema.i18n import Message

_IGNORED_NAMES = {"__macosx", "thumbs.db", "desktop.ini", "icon\r"}
_BRAT_SETTINGS = {"annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf"}


def is_ignored_file(name: str) -> bool:
    """Return whether `name` is a metadata, lock or temporary file."""
    parts = [part for part in name.casefold().split("/") if part not in (".", "..")]
    return name.endswith((PARTIAL_SUFFIX, JOURNAL_SUFFIX, f"{JOURNAL_SUFFIX}-wal")) or any(
        part in _IGNORED_NAMES or part.startswith((".", "~$")) for part in parts
    )


def is_brat_companion(name: str, names: Collection[str]) -> bool:
    """Return whether `name` is a brat setting, or the annotations of a text in `names`."""
    stem, _, suffix = name.rpartition(".")
    if suffix.lower() == "ann":
        return f"{stem}.txt" in names or f"{stem}.TXT" in names
    return name.rpartition("/")[2] in _BRAT_SETTINGS


def list_files(paths: Iterable[str | Path]) -> list[tuple[str, Path] | Failure]:
    """Return each file with its shortest unique name. Directories are listed recursively, in name order."""
    roots = [Path(path) for path in paths]
    counts = Counter(root.name for root in roots)
    files: list[tuple[str, Path] | Failure] = []
    for root in roots:
        name = _to_unicode(root.name if root.name and counts[root.name] == 1 else root.as_posix())
        if root == STDIN:
            files.append(("stdin", root))
        elif os.path.isdir(root):  # noqa: PTH112 - Path.is_dir raises where this returns False.
            # Moodle puts the student into the name of the directory.
            prefix = f"{name}/" if len(roots) > 1 or "_assignsubmission_" in name else ""
            files += list(_walk_directory(root, prefix, set())) or [
                Failure(name, Message("file.empty_directory"))
            ]
        else:
            directory = _to_unicode(root.parent.name)
            files.append(
                (f"{directory}/{_to_unicode(root.name)}" if "_assignsubmission_" in directory else name, root)
            )
    return files


def _walk_directory(
    directory: Path, prefix: str, ancestors: set[Path]
) -> Iterator[tuple[str, Path] | Failure]:
    if directory.resolve() in ancestors:  # A symbolic link cycle.
        return
    try:
        with os.scandir(directory) as entries:
            children = sorted(entries, key=lambda entry: entry.name)
    except OSError as error:
        yield Failure(
            prefix or _to_unicode(directory.name), Message("file.unreadable_directory", cause=error.strerror)
        )
        return
    for child in children:
        name, path = prefix + _to_unicode(child.name), Path(child.path)
        if is_ignored_file(child.name):
            continue
        if os.path.isdir(path):  # noqa: PTH112
            yield from _walk_directory(path, f"{name}/", ancestors | {directory.resolve()})
        elif os.path.isfile(path):  # noqa: PTH113
            yield name, path
        else:
            yield Failure(name, Message("file.not_a_file"))


def _to_unicode(name: str) -> str:
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))
