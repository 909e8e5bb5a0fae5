"""The ways that a run stops early, other than a `UserError`. Its last checkpoint stays good."""

from endless_hero.storage.signals import Terminated


class TrainingFailed(RuntimeError):
    """The run cannot go on, as after a NaN loss or on a full disk."""


class TrainingInterrupted(Terminated):
    """Ctrl-C or SIGTERM stopped the run, after a checkpoint was saved."""
