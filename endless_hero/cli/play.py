"""Play by hand, in a window: any mode, alone, beside an agent, or in a duel with one."""

import argparse
import functools
import random
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError, check, check_name
from endless_hero.cli.arguments import PLAYER_ARGS_HELP, Parser, add_table
from endless_hero.envs.registry import DUEL_IDS, ENV_IDS, id_presets, is_paper_id


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "env",
        nargs="?",
        metavar="ID",
        help="Default: Hero-v0, or the id of the shipped agent in --versus. DuelHero-v0 is a duel.",
    )
    add_table(parser, "options", "Reset options. Here steps_per_second is 60 unless you name it.")
    parser.flag("--songs PATH", "A folder or a zip of songs for the menu.", type=Path)
    parser.flag("--seed N", "Default: a random one.", type=int)
    parser.flag(
        "--versus BOT|RUN",
        "Who plays the same song beside you: a run folder, a shipped agent ({agents}) or a "
        "bot ({bots}). In a duel, eager by default.",
    )
    add_table(parser, "player_args", PLAYER_ARGS_HELP)
    parser.flag("--name LABEL", "Your label in replays.", "Player")
    parser.flag("--replays DIR", "Where each game is saved.", Path("replays"))
    parser.flag(
        "--settings FILE",
        "Where keys and latency are kept. Default: in your user data folder.",
        type=Path,
    )
    parser.flag("--no-menu", "Go straight to the count-in.")


def run(args: argparse.Namespace) -> dict[str, Any]:
    from endless_hero.options.duel import check_duel_options
    from endless_hero.play import app
    from endless_hero.play.background import BackgroundAgent
    from endless_hero.play.duel import DuelMatch, offer_duels
    from endless_hero.play.match import SongMatch
    from endless_hero.play.setup import Setup
    from endless_hero.play.songbook import open_songbook
    from endless_hero.replay import Label
    from endless_hero.train.duels.envs import DEFAULT_OPPONENT
    from endless_hero.train.duels.rival import DuelRival
    from endless_hero.train.players.player import Player
    from endless_hero.train.players.rival import Rival

    ids = ENV_IDS | DUEL_IDS
    asked = args.env or _default_env(args.versus)
    env = next((env for env in ids if ids[env] is id_presets(asked)), asked)
    if is_paper_id(env):
        raise UserError(f"{env} is for agents alone; play Hero-v0, or another mode")
    check_name("id", env, ids)
    label = check("name", args.name, Label())
    seed = random.randrange(1_000) if args.seed is None else args.seed
    options, duelist = args.options or {}, None
    if env in DUEL_IDS:
        duelist = DuelRival(args.versus or DEFAULT_OPPONENT, args.player_args)
        options = duelist.options | check_duel_options(options)
    setup = Setup.of(env, options, seed)
    songbook = open_songbook(setup["song"], args.songs)
    # A difficulty that was named and is missing is an error. The default gives way to the song.
    named = {"difficulty": setup.options["difficulty"]} if "difficulty" in setup.options else {}
    setup = songbook.named.put_on(setup).changed(**named)
    setup.check()
    agent = args.versus and not duelist and Rival(Player(args.versus, args.player_args))
    with ExitStack() as stack:
        window = stack.enter_context(app.open_window())
        args.replays.mkdir(parents=True, exist_ok=True)  # now, before a game is played in vain
        rival = stack.enter_context(closing(BackgroundAgent(agent))) if agent else None
        make_match: Any = functools.partial(SongMatch, label=label, rival=rival)
        if duelist:
            make_match = functools.partial(DuelMatch, label=label, agent=duelist)
        session = stack.enter_context(
            app.open_session(setup, make_match, args.replays, args.settings, songbook)
        )
        if duelist:
            offer_duels(session)
        app.run(window, app.first_scene(session, args.no_menu))
    return {"games": session.games}


def _default_env(versus: str | None) -> str:
    from endless_hero.train.folders.shipped import ShippedAgent, find_run

    rival = versus and find_run(versus)
    return rival.config().env if isinstance(rival, ShippedAgent) else "Hero-v0"


def show(result: dict[str, Any]) -> None:
    for game in result["games"]:
        duel = f", against {game['rival']}'s {game['rival_score']:,}" if "rival" in game else ""
        print(f"{game['score']:>9,} points{duel}: {game['replay']}")
