"""A reader's process serves one file after another, and no file changes what the next one gives."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rhema.formats.essays.reader import read_upload
from rhema.formats.io import subprocess_reader

PDFS = [path.read_bytes() for path in sorted((Path(__file__).parents[1] / "data/documents").glob("*.pdf"))]


def extract_text(data):
    (result,) = read_upload("essay.pdf", data)
    return getattr(result, "text", None)


def test_worker_is_reused_and_replaced_after_an_error_or_a_kill():
    subprocess_reader._kill_idle_workers()
    texts = [extract_text(PDFS[0])]
    (first,) = subprocess_reader._idle_workers
    texts += map(extract_text, PDFS[1:])
    assert all(texts)
    assert subprocess_reader._idle_workers == [first]
    assert extract_text(PDFS[0][:200]) is None
    assert first.poll() is not None
    assert list(map(extract_text, PDFS)) == texts
    subprocess_reader._idle_workers[0].kill()
    subprocess_reader._idle_workers[0].wait()
    assert extract_text(PDFS[0]) == texts[0]


def test_concurrent_reads_return_their_own_results():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(extract_text, PDFS * 3)) == list(map(extract_text, PDFS)) * 3
