"""An agent that plays in a process of its own, so that torch never holds up a frame."""

import contextlib
import itertools
import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from multiprocessing.connection import Connection
from typing import Any, Protocol

from endless_hero.checks import UserError

CHUNK_STEPS = 30
LEAD_STEPS = 240  # how far ahead of the picture it may play


class Agent(Protocol):
    """It is pickled on its way to the process."""

    label: str
    caption: str  # what kind of player it is

    def own_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The same game at the steps a second that it plays at."""

    def actions(self, env: str, options: Mapping[str, Any], seed: int) -> Iterator[int]:
        """The lanes that it strikes on each step of one game, given its own options."""


class BackgroundAgent:
    """Its game owes nothing to the person's, so it plays ahead and hands over its actions."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        context = multiprocessing.get_context("spawn")  # a fork would share the window
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, agent), daemon=True)
        self._process.start()
        far_end.close()
        self._actions: deque[int] = deque()
        self._asked = self._ended = False

    def begin(self, env: str, options: Mapping[str, Any], seed: int) -> None:
        """Start a game, and wait for its first actions."""
        if self._asked:
            with contextlib.suppress(UserError):
                self._receive()
        self._actions.clear()
        self._ask((env, options, seed))
        self._receive()

    def next_action(self) -> int | None:
        """None if the agent has fallen behind. This never waits."""
        if self._asked and self._pipe.poll():
            self._receive()
        if not (self._asked or self._ended) and len(self._actions) < LEAD_STEPS:
            self._ask(None)
        return self._actions.popleft() if self._actions else None

    def _ask(self, game: object) -> None:
        self._asked = True
        with contextlib.suppress(ConnectionError):  # the wait for its reply reports this
            self._pipe.send(game)

    def _receive(self) -> None:
        self._asked = False
        try:
            reply = self._pipe.recv()
        except (EOFError, ConnectionError):
            reply = "its process has stopped"
        if isinstance(reply, str):
            raise UserError(f"{self.agent.label} cannot play: {reply}")
        self._actions.extend(reply)
        self._ended = len(reply) < CHUNK_STEPS

    def close(self) -> None:
        self._process.terminate()
        self._process.join()


def _serve(pipe: Connection, agent: Agent) -> None:
    """Answer a new game, or None for more of the last, with actions or with what went wrong."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr
    actions: Iterator[int] = iter(())
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            game = pipe.recv()
            try:
                actions = actions if game is None else agent.actions(*game)
                pipe.send(list(itertools.islice(actions, CHUNK_STEPS)))
            except UserError as error:
                pipe.send(str(error))
