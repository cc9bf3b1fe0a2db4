"""The Open Multilingual Wordnet: other languages' words for WordNet 3.0's synsets."""

from collections import defaultdict
from pathlib import Path

from kgcluster.lexicon import wordnet
from kgcluster.lexicon.source import Sense, Source

# By ISO 639-1 code: the folder of the wordnet, and its own code for the language.
WORDNETS = {
    "ca": ("mcr", "cat"),
    "da": ("dan", "dan"),
    "el": ("ell", "ell"),
    "es": ("mcr", "spa"),
    "fi": ("fin", "fin"),
    "fr": ("fra", "fra"),
    "hr": ("hrv", "hrv"),
    "it": ("ita", "ita"),
    "ja": ("jpn", "jpn"),
    "lt": ("slk", "lit"),
    "nb": ("nor", "nob"),
    "nl": ("nld", "nld"),
    "pl": ("pol", "pol"),
    "pt": ("por", "por"),
    "ro": ("ron", "ron"),
    "sl": ("slv", "slv"),
    "sv": ("swe", "swe"),
    "zh": ("cow", "cmn"),
}


def read_omw(omw_folder: Path, wordnet_folder: Path, language_code: str) -> Source:
    """WordNet with the language's words. A synset that the language lacks keeps its English label."""
    project, code = WORDNETS[language_code]
    concepts = wordnet.read_synsets(wordnet_folder, wordnet.tag_counts(wordnet_folder))
    words = defaultdict(list)
    for line in (omw_folder / project / f"wn-data-{code}.tab").read_text("utf-8").splitlines():
        key, kind, word = (*line.split("\t"), "", "")[:3]
        if kind.endswith("lemma") and (synset := key.replace("-s", "-a")) in concepts:
            # The Chinese wordnet writes a particle after a plus sign: 美丽+的.
            words[synset].append(word.partition("+")[0].replace("_", " ").strip() or word)

    senses = [
        Sense(word, synset, wordnet.pos_of(synset), (1 + concepts[synset].count) ** 0.5)
        for synset in sorted(words, key=lambda synset: -concepts[synset].count)
        for word in words[synset]
    ]
    for synset, draft in concepts.items():
        draft.clues += draft.synonyms
        draft.synonyms = words.get(synset, [])
        draft.label = (*draft.synonyms, draft.label)[0]
    return Source(wordnet.NAMESPACE, own=False, concepts=concepts, senses=senses)
