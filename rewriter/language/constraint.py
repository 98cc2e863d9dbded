"""Lets a language model write only the source's own units, each whole and each once."""

from collections.abc import Sequence

Pieces = tuple[int, ...]
_State = tuple[tuple[int, ...], Pieces]
"""The units begun so far, and the pieces still owed of the last."""

_MOST_STATES = 64


class Constraint:
    """One unit's pieces can open another's ("case", "case ##s"), so what is written may have several readings."""

    def __init__(self, units: Sequence[Pieces], end: int) -> None:
        self._units = units
        self._end = end
        self._states: dict[Pieces, list[_State]] = {(): [((), ())]}

    def allowed(self, written: Pieces) -> list[int]:
        """The pieces that may come next. Only the end mark, once every unit is written or if `written` is not legal."""
        pieces = {owed[0] for state in self._after(written) for _, owed in self._continuations(state)}
        return sorted(pieces) or [self._end]

    def order(self, written: Pieces) -> tuple[int, ...] | None:
        """The units in the order that these pieces spell, or None if they do not spell them all."""
        states = self._after(written[: sum(map(len, self._units))])
        return next((order for order, owed in states if not owed and len(order) == len(self._units)), None)

    def _after(self, written: Pieces) -> list[_State]:
        known = len(written)
        while written[:known] not in self._states:
            known -= 1
        for length in range(known, len(written)):
            states = {
                (frozenset(order), owed): (order, owed[1:])
                for state in self._states[written[:length]]
                for order, owed in self._continuations(state)
                if owed[0] == written[length]
            }
            self._states[written[: length + 1]] = list(states.values())[:_MOST_STATES]
        return self._states[written]

    def _continuations(self, state: _State) -> list[_State]:
        order, owed = state
        if owed:
            return [state]
        # Of units that the tokenizer cannot tell apart, the earliest comes first.
        unused = {pieces: unit for unit, pieces in reversed(list(enumerate(self._units))) if unit not in order}
        return [((*order, unit), pieces) for pieces, unit in unused.items()]
