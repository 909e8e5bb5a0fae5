"""A skill as a Gymnasium vector env, for people who bring their own trainer."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv

from endless_hero.checks import UserError, check
from endless_hero.curricula import VectorCurriculumWrapper
from endless_hero.options import OBS_TYPES
from endless_hero.policy import Policy
from endless_hero.suite import protocol
from endless_hero.suite.climbs import Climb, TwinRun
from endless_hero.suite.exams import PolicyMaker, policy_maker
from endless_hero.suite.policy_state import is_privileged, memory_kept
from endless_hero.suite.results import Entry, save_run
from endless_hero.suite.skills import find_skill
from endless_hero.suite.suites import MEMORY, Figures
from endless_hero.suite.wrapped import Wrapped, wrappers_around


class SkillEnv(VectorCurriculumWrapper):
    """One skill, with its climb and its budget. With `twin`, it is the short run on the twin.

    Tell it what to `examine`, train until it `is_spent`, and `save` the result. Steps past the
    budget are allowed, so that a rollout can end, but the last exam is held before the first.
    """

    def __init__(
        self,
        skill: str,
        num_envs: int = 64,
        *,
        tier: str = "quick",
        seed: int = 0,
        obs_type: str = "vector",
        action_type: str = "multi_discrete",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        twin: bool = False,
        rewards: str = "now",
    ) -> None:
        self.skill, self._tier = find_skill(skill).paid(rewards), MEMORY.check_tier(tier)
        self._rewards = {"rewards": "late"} if "pay_at" in self.skill.changed else {}
        self.budget = protocol.TWIN_STEPS if twin else MEMORY.tiers[self._tier].steps
        """Steps, summed over the games."""
        self._obs_type = check("obs_type", obs_type, OBS_TYPES)
        spaces = {**protocol.observing(self._obs_type), "action_type": action_type}
        self._climb = (TwinRun if twin else Climb)(self.skill, seed, **spaces)
        self._make_policy: PolicyMaker | None = None
        self._policy: Policy | type | None = None
        self._wrappers: list[Any] | None = None  # they are looked for at the first step
        self._is_seeded = self._is_privileged = False
        arguments = {**self.skill.fixed, **spaces, "autoreset_mode": autoreset_mode}
        super().__init__(
            gym.make_vec(self.skill.env, num_envs, reveal=twin, **arguments), self._climb
        )

    def examine(
        self,
        policy: Policy | type | None = None,
        *,
        make_policy: PolicyMaker | None = None,
        apply_wrappers: bool = True,
    ) -> None:
        """Name the policy that is being trained. It must take its likeliest action.

        `step` calls it for each exam, with a batch of 64 games that all start together, and then
        puts its memory back. `make_policy(envs)` builds a new one for each such batch.
        Exams go through the wrappers around this env, unless the policy does their work itself.
        """
        self._policy, self._make_policy = policy, policy_maker(policy, make_policy)
        self._wrappers = None if apply_wrappers else []

    @property
    def steps_taken(self) -> int:
        return self._ledger.steps

    @property
    def is_spent(self) -> bool:
        return self.steps_taken >= self.budget

    @property
    def reach(self) -> int:
        """The largest size mastered so far."""
        return self._climb.reach

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, Any]:
        """The first takes its songs from the env's own seed, unless it is given another."""
        if named := set(options or ()) - {"reset_mask"}:
            raise UserError(f"{protocol.NAME} fixes the options, so not {', '.join(sorted(named))}")
        if not self._is_seeded and all(own is None for own in np.ravel(seed)):
            seed = self._climb.training_seed
        self._is_seeded = True
        return super().reset(seed=seed, options=options)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Hold any exam that is due, and then step the games."""
        self._hold_exams()
        return super().step(actions)

    def _hold_exams(self) -> None:
        if self._make_policy is None:
            raise UserError("call examine(policy) first: the ladder moves when it passes an exam")
        if self._wrappers is None:
            self._wrappers = list(wrappers_around(self))
        if self._climb.is_due(self.steps_taken, self.is_spent):
            with memory_kept(self._policy):
                self._climb.examine(self.steps_taken, self._examinee, self.is_spent)

    def _examinee(self, envs: VectorEnv) -> Policy:
        assert self._make_policy
        policy = self._make_policy(envs)
        self._is_privileged |= is_privileged(policy)
        return Wrapped(policy, self._wrappers) if self._wrappers else policy

    def result(self) -> Figures:
        """The run's figures, after its last exam."""
        if not self.is_spent:
            raise UserError(
                f"only {self.steps_taken:,} of the budget's {self.budget:,} steps have been taken"
            )
        self._hold_exams()
        return (self._climb.outcome or {}) | {"privileged": self._is_privileged}

    def save(
        self,
        directory: str | Path,
        name: str,
        *,
        settings: Mapping[str, Any] | None = None,
        parameters: int | None = None,
        state_size: int | None = None,
        privileged: bool = False,
    ) -> Path:
        """Add the result to a suite's folder. Runs with one name and `settings` are one entrant.

        `privileged` says that it was trained on `ground_truth`.
        """
        entry = Entry(name, self._tier, self._obs_type, settings or {})
        entry = dataclasses.replace(entry, settings={**entry.settings, **self._rewards})
        figures = self.result() | {"parameters": parameters, "state_size": state_size}
        figures["privileged"] = self._is_privileged or bool(privileged)
        return save_run(Path(directory), entry, self.skill.name, self._climb.seed, figures)
