"""WN-LMF, the Global WordNet Association's XML. The parser reads no external DTD or entity."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from kgcluster.lexicon.formats.iris import iri_of, is_iri
from kgcluster.lexicon.protocol import ANY_POS
from kgcluster.lexicon.source import Draft, Sense, Source

# A file with this many synsets in the interlingual index is a language's wordnet, and nobody's own terms.
WHOLE_LANGUAGE = 5000

_POS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
_UP = ("hypernym", "instance_hypernym")
_DOWN = ("hyponym", "instance_hyponym")
_LINKS = (
    *("domain_topic", "mero_part", "holo_part", "holo_member", "mero_substance"),
    *("derivation", "pertainym", "similar", "also"),
)


def is_lmf(data: bytes) -> bool:
    return b"<LexicalResource" in data[:8192]


def read_lmf(data: bytes, language_code: str) -> Source:
    source = Source("", own=True)
    iris: dict[str, str] = {}
    synset_of: dict[str, str] = {}
    entries: list[Element] = []
    relations: list[tuple[str, Element]] = []
    indexed = 0
    for element in _elements(data, language_code):
        if element.tag == "LexicalEntry":
            entries.append(element)
            for sense in element.iter("Sense"):
                synset_of[sense.get("id", "")] = synset = _required(sense, "synset")
                relations += ((synset, relation) for relation in sense.iter("SenseRelation"))
        else:
            synset = _required(element, "id")
            identifiers = (v for k, v in element.items() if k.endswith("}identifier") and is_iri(v))
            iris[synset] = iri = iri_of(next(identifiers, synset))
            source.concepts[iri] = Draft(synset, [], element.findtext("Definition"), element.get("lexfile"))
            relations += ((synset, relation) for relation in element.iter("SynsetRelation"))
            indexed += element.get("ili", "")[1:].isdigit()
    source.own = indexed < WHOLE_LANGUAGE

    for entry in entries:
        _add_entry(source, entry, iris)
    for synset, relation in relations:
        kind, target = relation.get("relType", ""), relation.get("target", "")
        one, other = iris.get(synset), iris.get(synset_of.get(target, target))
        if one and other and kind in _UP:
            source.concepts[one].hypernyms.append(other)
        elif one and other and kind in _DOWN:
            source.concepts[other].hypernyms.append(one)
        elif one and other and kind in _LINKS:
            source.concepts[one].links.append((kind, other))
    return source


def _elements(data: bytes, language_code: str) -> Iterator[Element]:
    """The entries and synsets of the file's lexicons in the language, or of all if there is none such."""
    lexicons = fromstring(data).findall("Lexicon")
    fitting = [lexicon for lexicon in lexicons if lexicon.get("language", "").split("-")[0] == language_code]
    for lexicon in fitting or lexicons:
        yield from (child for child in lexicon if child.tag in ("LexicalEntry", "Synset"))


def _add_entry(source: Source, entry: Element, iris: dict[str, str]) -> None:
    if (lemma := entry.find("Lemma")) is None:
        raise ValueError(f"the entry {entry.get('id')!r} has no Lemma")
    spellings = [_required(form, "writtenForm") for form in (lemma, *entry.iter("Form"))]
    pos = _POS.get(lemma.get("partOfSpeech", ""), ANY_POS)
    for rank, sense in enumerate(entry.iter("Sense"), 1):
        if not (iri := iris.get(sense.attrib["synset"])):
            raise ValueError(f"{spellings[0]!r} has the synset {sense.get('synset')!r}, which the file lacks")
        draft = source.concepts[iri]
        draft.synonyms.append(spellings[0])
        draft.label = draft.synonyms[0]
        source.senses += (Sense(spelling, iri, pos, 1 / rank) for spelling in spellings)


def _required(element: Element, attribute: str) -> str:
    if not (value := element.get(attribute)):
        raise ValueError(f"a {element.tag} has no {attribute} attribute")
    return value
