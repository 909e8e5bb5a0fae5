"""Watch a run, a bot or a replay, with its view beside the truth: in a window, or as a GIF."""

import argparse
from pathlib import Path
from typing import Any

from endless_hero.checks import Number, Whole, check
from endless_hero.cli.arguments import Parser, add_player


def add_arguments(parser: Parser) -> None:
    add_player(parser, episodes=1)
    parser.flag("--gif FILE", "Write a GIF instead of opening a window.", type=Path)
    parser.flag("--seconds S", "The GIF's greatest length.", 20.0)
    parser.flag("--scale X", "Shrink the GIF to this share.", 1.0)
    parser.flag("--overwrite", "Replace the GIF if it exists.")


def run(args: argparse.Namespace) -> dict[str, Any]:
    from endless_hero.storage.files import require_new, write_new
    from endless_hero.train.players import watching
    from endless_hero.train.players.player import Player, holds_replays
    from endless_hero.train.players.replay_scores import load_replays

    if holds_replays(args.player):
        fixed = {"env": args.env, "obs_type": args.obs_type, "env_args": args.env_args}
        frames = watching.replay_frames(load_replays(args.player, args.options, **fixed))
    else:
        player = Player(args.player, args.player_args)
        task = player.task(args.env, args.obs_type, args.options, args.env_args)
        frames = watching.frames(
            player, task, check("episodes", args.episodes, Whole(1, 1_000_000)), args.seed
        )
    if args.gif is None:
        return {"frames": watching.show_in_window(frames), "gif": None}
    seconds = check("seconds", args.seconds, Number(0.1, 60))
    scale = check("scale", args.scale, Number(0.1, 1))
    require_new(args.gif, args.overwrite)
    write_new(args.gif, watching.encode_gif(frames, seconds, scale), args.overwrite)
    return {"gif": str(args.gif)}


def show(result: dict[str, Any]) -> None:
    if result["gif"]:
        print(f"GIF: {result['gif']}")
