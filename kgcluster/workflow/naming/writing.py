"""How a cluster's texts write a phrase: which inflection, and which capitals."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from kgcluster.workflow.naming.keywords import NOUNS, Keywords
from kgcluster.workflow.naming.spotting import Stems, Use
from kgcluster.workflow.naming.usage import Spelling

_LONGEST_ACRONYM = 5


class Writer:
    """`uses` has an entry, perhaps empty, for every phrase and word that is asked for."""

    def __init__(self, spelling: Spelling, keywords: Keywords, uses: Mapping[Stems, list[Use]]) -> None:
        self._spelling, self._keywords, self._uses = spelling, keywords, uses

    def written(self, stems: Stems) -> str:
        """The form that the texts prefer. Failing that the lemma, or nothing."""
        uses = self._uses[stems]
        if not uses:
            reading = self._keywords.usual.get(stems[-1])
            return reading.lemma if reading and not self._spelling.is_stop_word(reading.lemma) else ""
        words = self._cased(self._inflected(stems), stems).split(" ")
        if len(words) > 1 and len(words) == len(stems):
            # It may have been seen only in headlines, or be pieced together from the start of a sentence.
            pieced = all(use.join != "adjacent" for use in uses)
            words = [
                self._cased(word.lower(), (stem,)) if pieced or word.isupper() else word
                for word, stem in zip(words, stems, strict=True)
            ]
            oblique, direct = self._spelling.usage.oblique
            if self._keywords.pos(stems[0]) == "ADJ" and (
                case := next(filter(words[0].endswith, oblique), "")
            ):
                words[0] = words[0].removesuffix(case) + direct
        return " ".join(words)

    def _inflected(self, stems: Stems) -> str:
        """A stem's uses include other words: "orbital" and "won", for the nouns "orbit" and "win"."""
        usage, reading = self._spelling.usage, self._keywords.usual.get(stems[-1])
        lemma, pos = (reading.lemma, reading.pos) if reading else ("", "")
        endings = () if pos == "VERB" and len(stems) == 1 else usage.topic_endings.get(pos, ())
        forms = Counter(use.text.lower() for use in self._uses[stems])
        if len(stems) == 1 and pos == "NOUN" and endings:
            forms.setdefault(lemma, 1)

        def appeal(form: str) -> tuple[int, str]:
            *others, last = form.split(" ")
            if others and last in usage.particles:
                return (-3 * forms[form] if forms[form] > 1 else 0), form
            inflected = last != lemma and last.endswith(endings)
            return -forms[form] * (7 if inflected else 3 if last == lemma else 1), form

        *others, last = min(forms, key=appeal).split(" ")
        if (
            others[-1:] == [usage.negation] and last == lemma
        ):  # from "doesn't work", if any text has "working"
            inflected = Counter(
                use.text.lower() for use in self._uses[stems[-1:]] if use.text.endswith(endings)
            )
            last = min(inflected, key=lambda form: (-inflected[form], form), default=last)
        return " ".join([*others, last])

    def _cased(self, form: str, stems: Stems) -> str:
        """Capitals count for little in a headline, and for less at the start of a sentence."""
        keep_capital = ("PROPN",) if self._spelling.grammar.capitals_mark_names else NOUNS
        named = self._keywords.pos(stems[0]) in keep_capital
        long_word = len(form) > _LONGEST_ACRONYM and form.isalpha()
        votes: dict[str, float] = defaultdict(float)
        for use in self._uses[stems]:
            if use.text.lower() != form:
                votes[form] += 1 if use.text.islower() and not named else 0  # "image" speaks for "images"
            elif use.headline or (long_word and use.text.isupper()):
                votes[(form.title() if named else form) if long_word else use.text] += 0.05
            elif use.opens and use.text[1:].islower() and use.text != form:
                votes[use.text if named else form] += 0.1
            else:
                votes[use.text] += 1.5 if use.text == form else 1
        return min(votes, key=lambda text: (-round(votes[text], 3), text), default=form)
