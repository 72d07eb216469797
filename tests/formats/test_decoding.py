import io
import random
import stat

import pytest

from rhema import InputError
from rhema.formats.files import atomic_write
from rhema.formats.io import decoding
from rhema.formats.io.decoding import TextFile, decode_text

WORDS = ["Jörg", "größer", "ä", "ß", "€", "„nein“", "…", "Öl", "a", "1,5", "\r\n", "\r", "½", "10³", "µm"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("block_bytes", [8, 1000])
def test_short_texts_round_trip(encoding, block_bytes, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", block_bytes)
    generator = random.Random(0)
    for _ in range(100):
        text = ";".join(generator.choices(WORDS, k=generator.randrange(6)))
        data = text.encode(encoding)
        decoded, file = decode_text(data), TextFile(io.BytesIO(data))
        assert decoded.text == text
        assert list(file.iter_lines()) == text.splitlines(keepends=True)
        assert bool(decoded.note) == bool(file.note) == (encoding == "cp1252" and not text.isascii())


def test_assumed_encoding_is_reported_with_a_word():
    data = "student,answer\nJörg,größer".encode("mac_roman")
    note = decode_text(data).note
    assert note.code == "file.encoding_assumed"
    assert (note.parameters["encoding"], note.parameters["word"]) == ("cp1252", "Jšrg")


@pytest.mark.parametrize("encoding", ["mac_roman", "MacRoman", "cp850", "latin-1", "utf-16-le", "utf-8-sig"])
@pytest.mark.parametrize("text", ["Jörg ist kühler", "Ann"])
def test_explicit_encoding(encoding, text):
    data = text.encode(encoding)
    decoded = decode_text(data, encoding)
    assert (decoded.text, decoded.note) == (text, None)
    assert TextFile(io.BytesIO(data), encoding).read_head() == text


def test_eight_bit_encoding_does_not_apply_to_unicode_files():
    assert decode_text("Jörg".encode(), "mac_roman").text == "Jörg"


@pytest.mark.parametrize(
    ("encoding", "code"),
    [(None, "file.undecodable"), ("utf-8", "file.undecodable"), ("rot13", "file.unknown_encoding")],
)
def test_decoding_errors(encoding, code):
    with pytest.raises(InputError) as error:
        decode_text("kühler".encode("cp850"), encoding)
    assert error.value.code == code


def test_partial_file_is_private_and_output_keeps_its_mode(tmp_path):
    output = tmp_path / "grades.csv"
    output.touch()
    output.chmod(0o640)
    with atomic_write(output):
        assert [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("*.rhema-partial")] == [0o600]
    assert stat.S_IMODE(output.stat().st_mode) == 0o640
