"""The training settings: one definition for TOML files, presets, flags and the docs."""

from dataclasses import dataclass
from typing import Any

from endless_hero.checks import (
    Choice,
    Flag,
    Number,
    Table,
    Text,
    Whole,
    setting,
    settings_of,
)
from endless_hero.options import OBS_TYPES
from endless_hero.train.games import Task

_SHARE = Number(0, 1)
_WEIGHT = Number(0, 1_000)


@dataclass(frozen=True)
class TrainConfig:
    """The recipe starts from these defaults. `config.with_names` fills the braces in the texts."""

    env: str = setting("Hero-v0", Text(), "Any Gymnasium id, or module:Id.")
    obs_type: str | None = setting(None, OBS_TYPES, "Observations of our own ids; rgb if unset.")
    options: dict[str, Any] = setting({}, Table(), "Reset options, which name the game.")
    training_options: dict[str, Any] = setting(
        {},
        Table(),
        "Options laid over those in training alone. An empty table removes the recipe's.",
    )
    env_args: dict[str, Any] = setting({}, Table(), "More arguments for the env's constructor.")
    curriculum: str = setting("ladder", Text(), "{curricula}, or module:Class.")
    curriculum_args: dict[str, Any] = setting({}, Table(), "Arguments for the scheduler.")
    target: dict[str, Any] = setting(
        {}, Table(), "Options laid over the game's in evaluations. Unset: the last task's."
    )

    init_from: str | None = setting(
        None,
        Text(),
        "A run folder, or a shipped agent, whose weights the run starts from. Its env and its "
        "network are then the defaults. The shipped agents are {agents}.",
    )
    algo: str = setting("ppo", Text(), "The learner: {learners}, or module:Class.")
    algo_args: dict[str, Any] = setting({}, Table(), "Arguments for the learner.")
    encoder: str = setting(
        "patches",
        Choice(("patches", "deep", "paper")),
        "For pictures. patches is the fastest, and paper is the Gym Hero paper's.",
    )
    model: str = setting("gru", Text(), "The core: {cores}, or module:Class.")
    model_args: dict[str, Any] = setting({}, Table(), "Arguments for the core.")
    width: int = setting(
        64, Whole(1, 8_192), "Units in the encoder's output, the core and the trunk."
    )
    last_action: bool = setting(False, Flag(), "Give the agent its last action.")
    last_reward: bool = setting(False, Flag(), "Give the agent its last reward.")
    action_bias: float = setting(
        -1.5,
        Number(-20, 20),
        "Initial logit of every choice but the first: below 0, strikes start rare.",
    )

    steps: int = setting(
        3_000_000, Whole(1, 10**12), "Env steps over all ranks, rounded up to whole rollouts."
    )
    episodes: int | None = setting(
        None, Whole(1, 10**12), "End after so many episodes, if that comes before `steps`."
    )
    stop_at: float | None = setting(
        None,
        Number(-(10**9), 10**9),
        "End once an evaluation during training scores this on the target: its accuracy, or "
        "progress in an endless game, or return in an env that is not ours.",
    )
    stop_figure: str | None = setting(
        None,
        Choice(("accuracy", "success", "progress", "return")),
        "Another figure for `stop_at` to go by, such as success in encore.",
    )
    seed: int = setting(0, Whole(0, 2**63 - 1), "Seeds the weights, the songs and every draw.")
    num_envs: int = setting(64, Whole(1, 65_536), "Games on each rank.")
    rollout_steps: int = setting(
        32, Whole(1, 65_536), "Steps of each game between updates. Gradients reach no further back."
    )
    minibatches: int = setting(
        2, Whole(1, 65_536), "Parts that an epoch splits the games into, at most one a game."
    )
    epochs: int = setting(1, Whole(1, 1_000), "Passes over each rollout.")
    optimizer: str = setting(
        "muon", Choice(("adam", "muon")), "muon orthogonalises the hidden matrices' updates."
    )
    learning_rate: float = setting(3e-3, Number(0, 10), "The optimiser's step size.")
    weight_decay: float = setting(
        0.0, _SHARE, "Each step shrinks the hidden matrices by this times the learning rate."
    )
    decay_share: float = setting(
        0.3,
        _SHARE,
        "The last share of the run, over which the learning rate and both bonuses fall to 0.",
    )
    gamma: float = setting(
        0.0, _SHARE, "Discount. Our games pay for a strike at once, so there it is 0."
    )
    reward_scale: float = setting(
        1.0, Number(0, 1_000_000), "The learner sees rewards times this. Reports do not."
    )
    gae_lambda: float = setting(0.8, _SHARE, "Decay of generalised advantage estimation.")
    clip: float = setting(
        0.2, Number(0, 10), "PPO's limit on the change in an action's probability."
    )
    credit: str = setting(
        "action",
        Choice(("lane", "action")),
        "Whether each entry of an action, such as a lane, gets an advantage of its own.",
    )
    advantage_floor: float = setting(
        0.5,
        _WEIGHT,
        "Advantages are divided by their spread, or by this if it is larger. Without a floor, an "
        "agent that rarely strikes finds each penalty huge, and falls silent.",
    )
    entropy_weight: float = setting(0.0, _WEIGHT, "Weight of the entropy bonus.")
    barrier_weight: float = setting(
        0.15,
        _WEIGHT,
        "Weight of a log barrier that keeps every action possible, so no lane is given up.",
    )
    value_weight: float = setting(0.5, _WEIGHT, "Weight of the critic's loss.")
    ground_truth_weight: float = setting(
        0.0,
        _WEIGHT,
        "Weight of a loss that predicts ground_truth, which is privileged information.",
    )
    reconstruction_weight: float = setting(
        0.0, _WEIGHT, "Weight of a loss that rebuilds the observation."
    )
    augmentation_weight: float = setting(
        0.0, _WEIGHT, "Weight of a loss for acting alike on a picture and on a changed copy of it."
    )
    max_grad_norm: float = setting(
        0.5, Number(0, 1_000_000), "Longer gradients are scaled down to this."
    )

    device: str = setting("auto", Text(), "cpu, cuda, cuda:N, or auto: CUDA if there is one.")
    threads: int = setting(1, Whole(1, 1_024), "torch's CPU threads on each rank.")
    checkpoint_seconds: float = setting(30.0, Number(0, 1_000_000), "Time between checkpoints.")
    eval_episodes: int = setting(
        100, Whole(0, 1_000_000), "Episodes in each row of the closing table."
    )
    interim_steps: int | None = setting(
        None,
        Whole(1, 10**12),
        "Steps between evaluations during training. Unset: a tenth of the run, 10,000 at least.",
    )
    epoch_episodes: int | None = setting(
        None, Whole(1, 10**12), "Training episodes between them, in place of `interim_steps`."
    )
    interim_episodes: int = setting(
        32, Whole(0, 1_000_000), "Episodes of each task in those evaluations; 0 turns them off."
    )
    interim_stages: int = setting(
        12, Whole(0, 64), "The most stages of the curriculum that they also score; 0 scores none."
    )
    interim_tasks: dict[str, Any] = setting(
        {}, Table(), "More tasks for them: names, each with options to lay over the target's."
    )
    gif: bool = setting(
        True, Flag(), "Write a GIF of the agent at each promotion and at the end, on our own ids."
    )
    wandb: str | None = setting(
        None,
        Choice(("offline", "online", "disabled")),
        "wandb's mode. Unset: WANDB_MODE, else offline.",
    )
    wandb_project: str | None = setting(None, Text(), "Unset: WANDB_PROJECT, else endless-hero.")
    wandb_group: str | None = setting(None, Text(), "wandb's group for the run.")

    @property
    def task(self) -> Task:
        return Task(self.env, self.obs_type, self.options, self.env_args)

    @property
    def training_task(self) -> Task:
        return Task(self.env, self.obs_type, self.options | self.training_options, self.env_args)


@dataclass(frozen=True)
class _Shorthand:
    """It stands for other settings, and a run stores those."""

    recipe: str | None = setting(None, Text(), "A preset to lay these settings over.")


SETTINGS = settings_of(TrainConfig) | settings_of(_Shorthand)
