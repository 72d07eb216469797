"""Unique output file names that are valid on every operating system."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from rhema.spill import DiskBackedDict

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)
_MAX_STEM_BYTES = 200  # Bytes, of the 255 that file systems allow.


def create_file_namer(reserved_stems: Iterable[str]) -> Callable[[str], str]:
    """Return a function that maps each id to a new stem, which is not one of `reserved_stems`."""
    use_counts = DiskBackedDict()
    for stem in reserved_stems:
        use_counts[stem.casefold()] = 1

    def get_unique_stem(id: str) -> str:
        name = stem = _sanitize_stem(id)
        while use_counts.get(name.casefold()):
            use_counts[stem.casefold()] = number = use_counts.get(stem.casefold()) + 1
            name = f"{stem}-{number}"
        use_counts[name.casefold()] = 1
        return name

    return get_unique_stem


def _sanitize_stem(id: str) -> str:
    name = re.sub(r"[^\w .'-]+", "_", unicodedata.normalize("NFC", id))
    name = name.encode()[:_MAX_STEM_BYTES].decode(errors="ignore").strip(" .-") or "essay"
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name
