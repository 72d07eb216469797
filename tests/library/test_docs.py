"""The Python examples and the links of the README and the docs."""

import csv
import re
import shutil
from pathlib import Path

import pytest

import rhema

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
#: The examples as version 0.1.0 documented them. Programs that follow them must keep working.
RELEASED_EXAMPLES = Path(__file__).with_name("examples-0.1.0.md")
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


def get_page_id(page):
    return page.name


def find_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture
def namespace(examples, tmp_path, monkeypatch, run):
    """Provide the files and the variables that the examples take as given."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(examples, "examples")
    for name in ("class.csv", "exam.csv", "responses.csv", "marked.csv"):
        shutil.copy(examples / "class.csv", name)
    with (examples / "class.csv").open(encoding="utf-8") as source:
        references = {row["question"]: row["reference"] for row in csv.DictReader(source)}
    with Path("key.csv").open("w", encoding="utf-8", newline="") as key:
        csv.writer(key).writerows([("question", "reference"), *references.items()])
    assert run("essay", examples / "essay-en.txt", "--format", "brat", "-o", "annotated/").returncode == 0
    text = (examples / "essay-en.txt").read_text("utf-8")
    essays = [rhema.parse_essay(text)]
    return {"text": text, "texts": [text], "gold": essays, "predicted": essays}


@pytest.mark.model
@pytest.mark.parametrize(
    "page",
    [page for page in [*PAGES, RELEASED_EXAMPLES] if PYTHON_BLOCK.search(page.read_text("utf-8"))],
    ids=get_page_id,
)
def test_python_examples_run(page, namespace):
    content = page.read_text("utf-8")
    for block in PYTHON_BLOCK.finditer(content):
        padding = "\n" * content.count("\n", 0, block.start(1))  # A traceback then shows the page's line.
        exec(compile(padding + block[1], page, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=get_page_id)
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in find_anchors(target)):
            broken.append(link)
    assert not broken


def test_api_page_names_every_export():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    assert [name for name in dir(rhema) if not re.search(rf"`(rhema\.)?{name}\b", page)] == []
    assert all(getattr(rhema, name) for name in dir(rhema))


def test_citation_has_package_version():
    assert f"\nversion: {rhema.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


@pytest.mark.model
def test_example_notebook_runs(examples):
    import nbformat
    from nbclient import execute

    notebook = execute(nbformat.read(examples / "evaluate.ipynb", 4), cwd=examples, timeout=500)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("image/png" in output.get("data", ()) for output in outputs)
