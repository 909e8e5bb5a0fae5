"""Draw docs/media/looks.png and looks-grey.png: every named look, as an agent sees it."""

import itertools
from pathlib import Path

import gymnasium as gym
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from endless_hero.looks import LEVELS, LOOKS

MEDIA = Path(__file__).resolve().parent.parent / "docs" / "media"
COLUMNS, SIDE, GAP, CAPTION, HEADING = 12, 168, 8, 40, 30
# The looks take turns in these, so that the sheet shows lit road, the dark and every kind of bar.
SCENES = (("Hero-v0", 29), ("BlindHero-v0", 29), ("EchoHero-v0", 37), ("SpotlightHero-v0", 31))


def observe(look: str, env_id: str, steps: int, obs_type: str) -> Image.Image:
    env = gym.make(env_id, obs_type=obs_type, difficulty="hard", visuals=look)
    observation, info = env.reset(seed=3)
    for _ in range(steps):
        observation, _, _, _, info = env.step(info["ground_truth"].astype(np.int64))
    return Image.fromarray(observation.squeeze()).resize((SIDE, SIDE), Image.Resampling.NEAREST)


def caption(look: str) -> str:
    changes = LOOKS[look].changes
    return "+\n".join("+".join(changes[at : at + 3]) for at in range(0, len(changes), 3)) or look


def sheet(obs_type: str) -> Image.Image:
    groups = {"Levels 0 and 1": LEVELS[0] + LEVELS[1]}
    groups |= {f"Level {level}": LEVELS[level] for level in (2, 3, 4)}
    rows = sum(-(-len(looks) // COLUMNS) for looks in groups.values())
    size = COLUMNS * (SIDE + GAP) + GAP, rows * (SIDE + CAPTION) + HEADING * len(groups) + GAP
    page = Image.new("RGB", size, "white")
    draw, top, scenes = ImageDraw.Draw(page), 0, itertools.cycle(SCENES)
    for heading, looks in groups.items():
        draw.text((GAP, top + 4), heading, "black", ImageFont.load_default(20))
        top += HEADING
        for first in range(0, len(looks), COLUMNS):
            for column, look in enumerate(looks[first : first + COLUMNS]):
                left = GAP + column * (SIDE + GAP)
                page.paste(observe(look, *next(scenes), obs_type), (left, top))
                font = ImageFont.load_default(12)
                draw.text((left, top + SIDE), caption(look), "black", font, spacing=0)
            top += SIDE + CAPTION
    return page


if __name__ == "__main__":
    sheet("rgb").save(MEDIA / "looks.png", optimize=True)
    sheet("grayscale").convert("L").save(MEDIA / "looks-grey.png", optimize=True)
