"""How the fair bot, `reader`, thinks through one episode."""

from abc import ABC, abstractmethod
from collections.abc import Hashable

from endless_hero.modes.shared.views import PublicOptions, Row, Sight


class Mind(ABC):
    """One episode. The limit applies to what it learns about lanes, not to counting bars."""

    def __init__(self, options: PublicOptions, limit: float) -> None:
        self.options, self._limit = options, limit
        self.strike_distance = options.strike_distance
        self.entered = self.answered = 0
        self._time = 0
        self._facts: dict[Hashable, tuple[int, int]] = {}

    def play(self, sight: Sight) -> int:
        self._time += 1
        self.study(sight)
        due = [row for row in sight.rows if row.distance == self.strike_distance]
        return self.answer(due[0]) if due else 0

    @abstractmethod
    def study(self, sight: Sight) -> None:
        """Learn from what one step shows."""

    @abstractmethod
    def answer(self, row: Row) -> int:
        """The lanes to strike for a row whose window opens on the next step."""

    def struck(self, lanes: int) -> None:  # noqa: B027
        """What was really struck after `play`, which matters to a mind that learns by trial."""

    def learn(self, key: Hashable, lanes: int) -> None:
        self._facts[key] = lanes, self._time

    def recall(self, key: Hashable) -> int:
        """What is forgotten, or was never seen, is no lanes at all."""
        lanes, learned = self._facts.get(key, (0, 0))
        return lanes if self._time - learned <= self._limit else 0

    def forget(self, key: Hashable) -> None:
        self._facts.pop(key, None)

    def number_from_top(self, rows: list[Row]) -> enumerate[Row]:
        """Rows enter at the very top, one at a time, so counting them there names them."""
        self.entered += bool(rows) and rows[-1].distance == self.options.highway_steps
        return enumerate(rows, self.entered - len(rows))


class SongMind(Mind):
    """For a song: note each lit cell, and answer the bars in order."""

    def study(self, sight: Sight) -> None:
        for number, row in self.number_from_top(sight.rows):
            for lane in range(self.options.lanes):
                if row.notes >> lane & 1 and number >= self.answered:
                    self.learn((number, lane), 1 << lane)

    def answer(self, row: Row) -> int:
        remembered = 0
        for lane in range(self.options.lanes):
            remembered |= self.recall((self.answered, lane))
            self.forget((self.answered, lane))
        self.answered += 1
        return row.notes | remembered & ~row.seen
