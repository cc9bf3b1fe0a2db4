"""spaCy's two transition systems, run for many stretches of text in lock step.

spaCy makes a dozen small BLAS calls for each move of each text. Here one step is a few array operations for
all the stretches at once, and picks the same moves. The parser is the non-monotonic arc-eager system of
Honnibal and Johnson (2015).
"""

from collections import deque

import numpy as np

from kgcluster.extract.pipeline.interface import Entity, Floats, Ints
from kgcluster.extract.pipeline.networks import Scorer, penalties

_SHIFT, _REDUCE, _LEFT, _RIGHT, _BREAK = range(5)
_LIFTED = "||"


class ArcEager:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._kinds = np.array(["SDLRB".index(kind) for kind in scorer.kinds])
        # A row for each set of possible moves, as the bits shift, reduce, arc and break.
        bit = np.array([1, 2, 4, 4, 8])[self._kinds]
        self._penalties = penalties(np.arange(16)[:, None] & bit != 0)
        names = [*scorer.labels.tolist(), "ROOT"]
        self.labels = sorted({name.partition(_LIFTED)[0] for name in names})
        self._label_of = np.array([self.labels.index(name.partition(_LIFTED)[0]) for name in names])
        self._lifted_from = [name.partition(_LIFTED)[2] for name in names]

    def parse(self, vectors: Floats, starts: Ints) -> tuple[Ints, Ints]:
        """Each token's head and index in `labels`. No arc leaves the stretches that begin at `starts`."""
        heads, moves = self._run(self._scorer.prepare(vectors), starts)
        labels = self._label_of[moves]
        lifted = np.flatnonzero(np.array(list(map(bool, self._lifted_from)))[moves])
        stops = np.append(starts[1:], len(heads))
        for token, stretch in zip(lifted, np.searchsorted(starts, lifted, "right") - 1, strict=True):
            span = range(starts[stretch], stops[stretch])
            heads[token] = self._lower(int(token), self._lifted_from[moves[token]], span, heads, labels)
        return heads, labels

    def _run(self, prepared: Floats, starts: Ints) -> tuple[Ints, Ints]:
        # Stacks and buffers are lists linked through arrays with an item for each token, and one for none.
        none = len(prepared) - 1
        head, below, last_left, last_right, elder = np.full((5, none + 1), none)
        after = np.minimum(np.arange(none + 1) + 1, none)
        after[starts[1:] - 1] = none
        attached_by = np.full(none + 1, -1)
        opens_sentence, unshifted = np.zeros((2, none + 1), bool)
        opens_sentence[starts] = True
        front, top = starts.copy(), np.full(len(starts), none)
        while len(front):
            second, under = after[front], below[top]
            stacked, has_second, inside = top != none, second != none, ~opens_sentence[front]
            possible = (
                (~stacked | (has_second & inside & ~unshifted[front]))
                + 2 * stacked
                + 4 * (stacked & inside & (front != none))
                + 8 * (has_second & (second == front + 1) & ~opens_sentence[second])
            )
            seen = (
                front,
                second,
                top,
                under,
                below[under],
                last_left[front],
                last_left[top],
                last_right[top],
            )
            move = self._scorer.best(prepared, np.array(seen).T.copy(), self._penalties[possible])
            kind = self._kinds[move]
            opens_sentence[second[kind == _BREAK]] = True

            left = (kind == _LEFT).nonzero()[0]
            child, parent = top[left], front[left]
            last_right[head[child]] = elder[child]  # the child may be leaving an earlier head
            head[child], attached_by[child] = parent, move[left]
            last_left[parent], unshifted[parent] = child, False

            right = (kind == _RIGHT).nonzero()[0]
            child, parent = front[right], top[right]
            head[child], attached_by[child] = parent, move[right]
            elder[child] = last_right[parent]
            last_right[parent] = child

            reduced = kind == _REDUCE
            orphaned = (reduced & (head[top] == none) & (under != none)).nonzero()[0]
            orphan = top[orphaned]
            after[orphan], unshifted[orphan] = front[orphaned], True

            pushed = (kind == _SHIFT) | (kind == _RIGHT)
            below[front[pushed]] = top[pushed]
            top = np.where(pushed, front, np.where(reduced | (kind == _LEFT), under, top))
            front = np.where(pushed, second, front)
            front[orphaned] = orphan
            unfinished = (top != none) | (front != none)
            front, top = front[unfinished], top[unfinished]
        return np.where(head == none, np.arange(none + 1), head)[:none], attached_by[:none]

    def _lower(self, token: int, wanted: str, span: range, heads: Ints, labels: Ints) -> int:
        """The true head of a crossing arc, which training lifted: the nearest word below with that label."""
        queue = deque([int(heads[token])])
        while queue:
            parent = queue.popleft()
            for child in span.start + np.flatnonzero(heads[span.start : span.stop] == parent):
                if child not in (token, parent):
                    if self.labels[labels[child]] == wanted:
                        return int(child)
                    queue.append(int(child))
        return int(heads[token])


class Biluo:
    """Marks each token as the Beginning, Inside or Last of an entity, a Unit of its own, or Outside."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        kinds, labels = scorer.kinds, scorer.labels
        self._opens = np.isin(kinds, ["B", "I"])
        starts_afresh = (kinds == "O") | (np.isin(kinds, ["B", "U"]) & (labels != ""))
        continues = np.isin(kinds, ["I", "L"]) & (labels[:, None] == labels)
        follows = np.where(self._opens[:, None], continues, starts_afresh)
        # Indexed by whether the token is its stretch's last, then by the move before.
        self._penalties = penalties(np.stack([follows, follows & ~self._opens]))
        self._outside = int(np.flatnonzero(kinds == "O")[0])

    def recognise(self, vectors: Floats, starts: Ints) -> list[Entity]:
        """The entities in text order. None leaves the stretches that begin at `starts`."""
        prepared, none = self._scorer.prepare(vectors), len(vectors)
        moves, firsts = np.empty((2, none), np.int64)
        token, last = starts, np.append(starts[1:], none) - 1
        move, first = np.full(len(starts), self._outside), starts
        while len(token):
            within = self._opens[move]
            seen = np.stack([token, np.where(within, first, none), np.where(within, token - 1, none)], axis=1)
            move = self._scorer.best(prepared, seen, self._penalties[(token == last).astype(int), move])
            first = np.where(within, first, token)
            moves[token], firsts[token] = move, first
            more = token < last
            token, last, move, first = token[more] + 1, last[more], move[more], first[more]
        ends = np.flatnonzero(~self._opens[moves] & (moves != self._outside))
        labels = self._scorer.labels[moves[ends]]
        return list(map(Entity, firsts[ends].tolist(), (ends + 1).tolist(), labels.tolist()))
