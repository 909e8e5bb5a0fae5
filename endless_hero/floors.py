"""Guessing floors: the most that a player with no memory can score.

Each mode computes its own. With n lanes and C possible chords:

- Blind at easy: strike green, then red after a mistake, then yellow after another. A note costs 0,
  1 or 2 wrong strikes and a rest costs 3, so the accuracy is 0.9 / (0.9 + 0.3 + 0.6 + 0.3) = 3/7.
  `best_probe` searches all such rules. The rock meter can only lower the result.
- Echo: always playing one chord repeats the lucky guesses in every round. That gets through r rows
  with chance C^-r, and in endless play these chances sum to 1 / (C - 1).
- Mystery: a riff of L rows allows (n - 1) L (L + 1) / 2 + L guesses, and success is L right ones in
  a row. In endless play, with k rows found and j lanes ruled out, one more row is found with chance
  S(j) = 1/n + (n - 1 - j)/n x n^-k x S(j + 1).
- Questions: a share s of right answers gives the accuracy s / (2 - s), and s is 1/n except under
  capo's swaps. There it comes from the exact chances of all n! orders.
"""

from typing import Any

from endless_hero.checks import UserError
from endless_hero.modes.registry import REGISTERED
from endless_hero.options import named_options
from endless_hero.simulation.episode_plans import resolve


def guessing_floor(**named: Any) -> dict[str, float]:
    """The floors of the final info's figures, by their keys, for single-valued reset options.

    `accuracy` is hits over notes plus wrong strikes in the long run, with `can_fail=False`.
    """
    checked = named_options(named)
    if lists := [name for name, value in checked.items() if isinstance(value, tuple)]:
        raise UserError(f"a guessing floor needs one value for {lists[0]}, not a list")
    if "song" in checked:
        raise UserError("guessing floors are for generated songs, so song must be unset")
    options = resolve(checked)
    floor = REGISTERED[options.mode].floor
    if options.reveal or floor is None:
        what = (
            "the twins need no memory, so they have"
            if floor
            else f"{options.mode} needs no memory, so it has"
        )
        raise UserError(f"{what} no guessing floor")
    return floor(options)
