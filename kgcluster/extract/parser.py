"""Texts to tags, lemmas and dependency trees."""

from collections.abc import Iterator, Sequence

from kgcluster.extract.languages import language_of
from kgcluster.extract.syntax import Parse


class Parser:
    def __init__(self, language: str = "en") -> None:
        import spacy

        self.language = language_of(language)
        self._nlp = spacy.load(self.language.prepare(), exclude=["senter", "ner"])

    def parse(self, texts: Sequence[str]) -> Iterator[Parse]:
        for doc in self._nlp.pipe(texts, batch_size=32):
            tokens = [t for t in doc if not t.is_space]
            index = {t.i: i for i, t in enumerate(tokens)}
            heads = [index.get(t.head.i, i) for i, t in enumerate(tokens)]
            children: list[list[int]] = [[] for _ in tokens]
            for i, head in enumerate(heads):
                if head != i:
                    children[head].append(i)
            kept = ([index[t.i] for t in s if t.i in index] for s in doc.sents)
            yield Parse(
                [t.text for t in tokens],
                [t.lemma_.lower() for t in tokens],
                [t.pos_ for t in tokens],
                [t.tag_ for t in tokens],
                [t.dep_ for t in tokens],
                heads,
                children,
                [t.idx for t in tokens],
                [t.idx + len(t) for t in tokens],
                [range(s[0], s[-1] + 1) for s in kept if s],
            )
