"""The ways that a run stops early, other than a `UserError`. Its last checkpoint stays good."""


class TrainingFailed(RuntimeError):
    """The run cannot go on, as after a NaN loss or on a full disk."""


class TrainingInterrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped the run, after a checkpoint was saved."""

    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.signal_number = signal_number
