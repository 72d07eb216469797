"""The same essay as another pupil might have typed it, or cut short. Offsets keep their meaning."""

import random
from dataclasses import replace

from rhema.domain.essay import Essay
from rhema.text.prose import split_blocks
from rhema.text.sentences import split_paragraph_sentences

UNTITLED_RATE, UNPUNCTUATED_RATE, ONE_PARAGRAPH_RATE, SENTENCE_PER_LINE_RATE = 0.2, 0.04, 0.07, 0.05


def vary_layout(essay: Essay, rng: random.Random) -> str:
    """Return the text, at random without headings, full stops or paragraphs, or with a sentence per line."""
    characters, blocks = list(essay.text), split_blocks(essay.text)
    paragraphs = [block.span for block in blocks if block.kind == "prose"]
    sentences = [split_paragraph_sentences(paragraph) for paragraph in paragraphs]
    if rng.random() < UNTITLED_RATE:
        for span in (block.span for block in blocks if block.kind == "heading"):
            characters[span.start : span.end] = " " * len(span.text)
    is_unpunctuated = rng.random() < UNPUNCTUATED_RATE
    if is_unpunctuated:
        characters = [" " if character in ".," else character.lower()[0] for character in characters]
    draw = rng.random()
    if draw < ONE_PARAGRAPH_RATE:
        for index in range(paragraphs[0].start, paragraphs[-1].end) if paragraphs else ():
            characters[index] = " " if characters[index].isspace() else characters[index]
    elif draw < ONE_PARAGRAPH_RATE + (0.4 if is_unpunctuated else SENTENCE_PER_LINE_RATE):
        for end in (sentence.end for paragraph in sentences for sentence in paragraph[:-1]):
            if characters[end].isspace() and not any(c.start < end < c.end for c in essay.components):
                characters[end] = "\n"
    return "".join(characters)


def cut_excerpt(essay: Essay, rng: random.Random) -> Essay:
    """Return a short argument: the position of `essay`, and a few parts from its first claim on."""
    first = next((index for index, part in enumerate(essay.parts) if part.type == "claim"), len(essay.parts))
    selected = essay.parts[first : first + rng.randint(1, 4)]
    parts = [part for part in essay.parts if part.type == "position" or part in selected]
    if not parts:
        return essay
    characters = [" "] * len(essay.text)
    for part in parts:
        characters[part.start : part.end] = part.text
    components = tuple(c for c in essay.components if any(p.start <= c.start < p.end for p in parts))
    ids = {component.id for component in components}
    relations = tuple(relation for relation in essay.relations if {relation.source, relation.target} <= ids)
    return replace(
        essay, text="".join(characters), components=components, relations=relations, parts=tuple(parts)
    )
