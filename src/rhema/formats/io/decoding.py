"""Bytes to text, for a byte string or for a stream of any size."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from rhema.errors import InputError
from rhema.i18n import Message

#: The eight-bit encodings that spreadsheets and editors use for English and German. The first is the default.
ENCODING_CHOICES = ("cp1252", "mac_roman", "cp850")
BLOCK_BYTES = 1_000_000
MAX_LINE_LENGTH = 200_000_000

_UNICODE_ENCODINGS = ("utf_8", "utf_16", "utf_32")
_NON_ASCII_WORD = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f](?:[A-Za-z]|[^\x00-\x7f]){0,20}")


@dataclass(frozen=True)
class DecodedText:
    #: Without a byte order mark. Line ends are unchanged.
    text: str
    encoding: str
    #: Set if the default eight-bit encoding was assumed. Show it to the user.
    note: Message | None = None


def normalize_encoding(encoding: str) -> str:
    """Return the codec name of `encoding`, or raise `InputError` if it is not a text encoding."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(_create_message("file.unknown_encoding", encoding=encoding)) from error
    return codecs.lookup(encoding).name.replace("-", "_")


def decode_text(data: bytes, encoding: str | None = None) -> DecodedText:
    """Decode `data` as Unicode, or else as `encoding` (Windows-1252 by default)."""
    from charset_normalizer import from_bytes  # Slow to import.

    codec = normalize_encoding(encoding or ENCODING_CHOICES[0])
    candidates = [codec] if codec.startswith(("utf_16", "utf_32")) else [*_UNICODE_ENCODINGS, codec]
    matches = from_bytes(data, cp_isolation=candidates, threshold=10, preemptive_behaviour=False)
    if not matches:
        raise InputError(_create_message("file.undecodable", encoding=encoding or codec))
    # The library's own ranking takes a short UTF-8 text such as "½" for Windows-1252.
    match = min(matches, key=lambda match: match.encoding not in _UNICODE_ENCODINGS)
    text = str(match).removeprefix("\ufeff")
    word = None if encoding or match.encoding in _UNICODE_ENCODINGS else _NON_ASCII_WORD.search(text)
    note = _create_message("file.encoding_assumed", encoding=codec, word=word[0]) if word else None
    return DecodedText(text, match.encoding, note)


class TextFile:
    """A seekable binary `stream` as text, decoded incrementally. Each method starts at the beginning."""

    def __init__(self, stream: IO[bytes], encoding: str | None = None) -> None:
        self._stream = stream
        stream.seek(0)
        while (sample := stream.read(BLOCK_BYTES)) and sample.isascii():
            pass
        if len(sample) == BLOCK_BYTES:  # Do not end the sample inside a character.
            is_wide = sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            sample = sample[:4] if is_wide else sample + stream.readline(MAX_LINE_LENGTH)
        decoded = decode_text(sample, encoding)
        self.encoding = decoded.encoding if sample else encoding or "utf_8"
        self.note = decoded.note

    def read_head(self) -> str:
        """Return the first lines: about `BLOCK_BYTES` characters."""
        return next(self._iter_blocks(), "")

    def read_all(self, limit: int) -> str:
        if self._stream.seek(0, io.SEEK_END) > limit:
            raise InputError("file.too_large", megabytes=limit // 1_000_000)
        return "".join(self._iter_blocks())

    def iter_lines(self) -> Iterator[str]:
        """Yield each line with its line end."""
        for block in self._iter_blocks():
            yield from io.StringIO(block, newline="")

    def _iter_blocks(self) -> Iterator[str]:
        self._stream.seek(0)
        reader = io.TextIOWrapper(self._stream, self.encoding, newline="")
        try:
            block = reader.read(BLOCK_BYTES).removeprefix("\ufeff")
            while block := block + reader.readline(MAX_LINE_LENGTH):
                if len(block) > MAX_LINE_LENGTH:
                    raise InputError("file.line_too_long", megabytes=MAX_LINE_LENGTH // 1_000_000)
                yield block
                block = reader.read(BLOCK_BYTES)
        except UnicodeError as error:
            raise InputError(_create_message("file.undecodable", encoding=self.encoding)) from error
        finally:
            if not self._stream.closed:
                reader.detach()


def _create_message(code: str, **parameters: str) -> Message:
    return Message(code, option="--encoding", choices=ENCODING_CHOICES, **parameters)
