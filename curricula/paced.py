"""A curriculum that knows its target, and finds its own way and pace there."""

import math
from collections import deque
from collections.abc import Mapping
from statistics import fmean
from typing import Any

import numpy as np

from endless_hero.checks import Flag, Number, Table, UserError, Whole, check
from endless_hero.curricula.frontiers import Frontiers
from endless_hero.curricula.metric import ANY_SCORE, Metric, MetricSource
from endless_hero.curricula.routes import USUAL_PASS, USUAL_REVIEW, plan_route
from endless_hero.curricula.scheduler import EpisodeResult, Examinee
from endless_hero.curricula.stages import Ranges, Stages, ending_at, number_tasks, path, task_key
from endless_hero.curricula.stalls import Trend
from endless_hero.options import check_options

WINDOWS = 16, 64, 256  # a clear pass shows in the shortest, and a narrow pass in the longest
FEWEST_ERRORS = 1.5  # standard errors by which a pass must clear its mark
FIRST_TRY = 32  # episodes
FIRST_STRIDES = 6  # the route is this many strides long, until results say otherwise
SHARE_OF_BEST = 0.75  # an agent that scores well on easy rungs is held to more on hard ones
FORGOTTEN = 0.25  # the share of its score that a rung must lose
RESCUE_SHARE = 0.5  # of episodes, played on the last rung passed while the next one is stuck


class Paced:
    """Finds its own way to `target`, in strides that follow the results, and reviews what fades.

    The way is a row of closely spaced rungs. It trains on one, a stride above its foothold, which
    is the last that it passed. A pass at the first try doubles the stride, and `patience_steps`
    with no gain halve it. On our own ids it learns the game from `set_game`, which trainers and
    wrappers call. Elsewhere the rungs come from `ranges` or `stages`.

    With `exams`, in an endless game, there is no top rung: see `Frontiers`.
    """

    def __init__(
        self,
        target: Mapping[str, Any] | None = None,
        ranges: Ranges | None = None,
        stages: Stages | None = None,
        metric: MetricSource | None = None,
        pass_at: float | None = None,
        review_share: float | None = None,
        patience_steps: int = 24_000,
        stall_episodes: int = 5_000,
        exams: bool = False,
    ) -> None:
        self.exams: bool = check("exams", exams, Flag())
        if exams and (ranges or stages or metric or pass_at is not None):
            raise UserError("with exams, paced takes no ranges, stages, metric or pass_at")
        self._frontiers: Frontiers | None = None
        self.target: dict[str, Any] = check("target", {} if target is None else target, Table())
        self._given_metric = metric
        self.metric = Metric("accuracy" if metric is None else metric)
        self._given_pass = None if pass_at is None else check("pass_at", pass_at, ANY_SCORE)
        self._least_pass = USUAL_PASS
        self._given_review = review_share
        review_share = USUAL_REVIEW if review_share is None else review_share
        self.review_share: float = check("review_share", review_share, Number(0, 0.99))
        self._lately = Trend(check("patience_steps", patience_steps, Whole(2, 10**12)), FIRST_TRY)
        self._long_run = Trend(check("stall_episodes", stall_episodes, Whole(2, 10**12)))
        self._scores: deque[float] = deque(maxlen=max(WINDOWS))
        self._rungs: list[dict[str, Any]] = []
        self._knows_game = False
        if ranges is not None or stages is not None:
            rungs = path(stages, ranges if ranges is None else ending_at(ranges, self.target))
            self._lay_out([self.target | rung for rung in rungs])
        elif "mode" in self.target and not exams:
            self.set_game({})

    def set_game(self, options: Mapping[str, Any]) -> None:
        """Take the fixed options of one of our games, its mode among them. The first call holds."""
        named = {**options, **self.target}
        if self._knows_game or (self._rungs and not isinstance(named.get("mode", ""), str)):
            return
        check_options(self.target)
        route, self._knows_game = plan_route(named), True
        if self._given_review is None:
            self.review_share = route.review_share
        if self._given_metric is None:
            self.metric, self._least_pass = Metric(route.metric), route.pass_at
        elif self._given_metric == route.metric:
            self._least_pass = route.pass_at
        if self.exams:
            if named.get("endless") is not True:
                raise UserError("paced holds exams only in an endless game")
            self._frontiers = Frontiers(named, self.target, self.review_share)
        elif not self._rungs:
            *easier, last = route.rungs
            # Where the game draws from a list, no one value of an eased option is the game's.
            if isinstance(named.get("difficulty"), list | tuple):
                last = {name: value for name, value in last.items() if name in named}
            last = {name: named.get(name, value) for name, value in last.items()}
            self._lay_out([*(self.target | rung for rung in easier), last | self.target])

    def _lay_out(self, rungs: list[dict[str, Any]]) -> None:
        self._rungs, self._numbers = rungs, number_tasks(rungs)
        self._stride = max(1, round((len(rungs) - 1) / FIRST_STRIDES))
        # For each rung passed, its score then, and the running mean of its reviews since.
        self._passed: dict[int, list[float]] = {}
        self._highest_passed = -1
        self._enter(0)

    def _enter(self, rung: int) -> None:
        self.rung, self._episodes, self._stuck = rung, 0, False
        self._scores.clear()
        self._lately.restart()

    def tasks(self) -> Stages:
        if self._frontiers:
            return self._frontiers.tasks()
        if not self._rungs:
            raise UserError(
                "paced finds its own way only in Endless Hero's games: give it ranges or stages, "
                "or name the mode in its target"
            )
        return self._rungs

    @property
    def pass_at(self) -> float:
        if self._given_pass is not None:
            return self._given_pass
        return max([self._least_pass, *(SHARE_OF_BEST * now for _, now in self._passed.values())])

    def _lost(self, rung: int) -> float:
        then, now = self._passed[rung]
        return min(1.0, max(0.0, then - now) / (abs(then) or 1))

    def propose(self, step: int, rng: np.random.Generator) -> Mapping[str, Any]:
        if self._frontiers:
            return self._frontiers.propose(step, rng)
        rungs = self.tasks()
        if self._passed and self._stuck and rng.random() < RESCUE_SHARE:
            return rungs[max(self._passed)]
        if self._passed and rng.random() < self.review_share:
            weights = np.array([FORGOTTEN / 4 + self._lost(rung) for rung in self._passed])
            return rungs[rng.choice(list(self._passed), p=weights / weights.sum())]
        return rungs[self.rung]

    def examine(self, step: int, agent: Examinee, is_last: bool) -> None:
        if self._frontiers:
            self._frontiers.examine(step, agent, is_last)

    def record(self, result: EpisodeResult) -> None:
        if self._frontiers:
            return self._frontiers.record(result)
        self.tasks()
        rung = self._numbers.get(task_key(result.options))
        if rung == self.rung:
            self._judge(self.metric(result), result.length)
        elif rung in self._passed:
            own = self._passed[rung]
            own[1] += (self.metric(result) - own[1]) / min(WINDOWS)

    def _judge(self, score: float, steps: int) -> None:
        self._scores.append(score)
        self._episodes += 1
        goal, at_top = self.pass_at, self.rung == len(self._rungs) - 1
        no_gain = self._lately.has_stalled(score, goal, steps)
        stalled = self.rung > self._highest_passed and self._long_run.has_stalled(score, goal)
        # A mark that this learner can never reach must not keep it from the target for good.
        given_up = stalled and self.rung == self._highest_passed + 1
        passed_with = self._clear_pass(goal)
        if not at_top and (passed_with is not None or given_up):
            self._step_up(fmean(self._scores) if passed_with is None else passed_with)
        elif passed_with is not None:
            self._stuck = False
        elif (no_gain or stalled) and self._passed and fmean(self._scores) < goal:
            self._back_off()

    def _clear_pass(self, goal: float) -> float | None:
        """A recent mean that is above the goal by more than luck, if there is one."""
        scores = np.array(self._scores)
        for window in WINDOWS:
            if len(scores) < window:
                break
            # The best of n lucky windows is about sqrt(2 ln n) standard errors too high. A lucky
            # streak also has too little spread, so that is taken over a longer time.
            errors = max(FEWEST_ERRORS, math.sqrt(2 * math.log(self._episodes / window)))
            spread, mean = scores[-4 * window :].std(ddof=1), float(scores[-window:].mean())
            if mean - errors * spread / math.sqrt(window) >= goal:
                return mean
        return None

    def _step_up(self, score: float) -> None:
        if self._episodes <= FIRST_TRY and not self._stuck:
            self._stride = min(2 * self._stride, len(self._rungs))
        self._passed[self.rung] = [score, score]
        if self.rung > self._highest_passed:
            self._highest_passed = self.rung
            self._long_run.restart()
        self._enter(min(self.rung + self._stride, len(self._rungs) - 1))

    def _back_off(self) -> None:
        foothold = max(self._passed)
        self._stride = max(1, (self.rung - foothold) // 2)
        if self._stuck and self._lost(foothold) > FORGOTTEN:
            del self._passed[foothold]
            self._enter(foothold)
            self._stuck = True  # so that winning it back does not lengthen the stride
        elif self._stuck and self.rung > foothold + 1:
            self._enter(foothold + self._stride)
        else:
            self._stuck = True

    def metrics(self) -> Mapping[str, float]:
        if self._frontiers:
            return self._frontiers.metrics()
        self.tasks()
        score = {"score": fmean(self._scores)} if self._scores else {}
        forgotten = sum(self._lost(rung) > FORGOTTEN for rung in self._passed)
        pace = {"stride": self._stride, "pass_at": self.pass_at, "forgotten": forgotten}
        return {"stage": self.rung, **pace, **score}

    def state_dict(self) -> Mapping[str, Any]:
        if self._frontiers:
            return self._frontiers.state_dict()
        self.tasks()
        return {
            "rung": self.rung,
            "stride": self._stride,
            "episodes": self._episodes,
            "stuck": self._stuck,
            "scores": list(self._scores),
            "passed": [[rung, *scores] for rung, scores in self._passed.items()],
            "highest_passed": self._highest_passed,
            "lately": self._lately.state_dict(),
            "long_run": self._long_run.state_dict(),
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        if self._frontiers:
            return self._frontiers.load_state_dict(state)
        self.tasks()
        self.rung, self._stride, self._stuck = state["rung"], state["stride"], state["stuck"]
        self._episodes, self._highest_passed = state["episodes"], state["highest_passed"]
        self._scores = deque(state["scores"], self._scores.maxlen)
        self._passed = {rung: scores for rung, *scores in state["passed"]}
        self._lately.load_state_dict(state["lately"])
        self._long_run.load_state_dict(state["long_run"])
