import dataclasses
import functools

import numpy as np
import pytest
from PIL import Image

from endless_hero import replay
from endless_hero.bots import Reader
from endless_hero.checks import UserError
from endless_hero.cli import main
from endless_hero.constants import LANE_NAMES
from endless_hero.engine.records import LANE_BITS
from endless_hero.play.duel import DuelMatch, offer_duels
from endless_hero.play.settings import load_settings
from endless_hero.train import evaluate
from endless_hero.train.duels.rival import DuelRival


@pytest.fixture
def duel(hand):
    agent = DuelRival("oracle")
    hand.session.make_match = functools.partial(DuelMatch, label="Script", agent=agent)
    offer_duels(hand.session)
    return hand


def strike_ten(hand):
    """On one lane, a note is due every 6 steps."""
    hand.start("DuelHero-v0", lanes=1, density=1.0, bpm=300, song_rows=24)
    for row in range(10):
        hand.until(72 + 6 * row - 2)
        hand.tap("a")
    hand.until(72 + 6 * 9 + 3)


def test_a_person_spends_an_attack_with_a_key_and_loses_on_points(duel, tmp_path):
    strike_ten(duel)
    match = duel.match
    own, rival = (side.fighters[0] for side in (match._arena, match._arena.rival))
    assert (own["attacks"], rival["attacks"]) == (0, 1)
    duel.tap("space")
    duel.frame()
    assert own["attacks"] == 1 and rival["dark_until"] - rival["dark_from"] == 120
    duel.wait_for("Results")
    assert [seat.ending[0] for seat in match.seats] == ["LOST", "WON"]
    (saved,) = duel.session.games
    path = saved.pop("replay")
    assert saved == {"score": 100, "rival": "oracle", "rival_score": 420}

    person, bot = evaluate(path, versus=["oracle"])["groups"]
    figures = [person["means"][key] for key in ("score", "rival_score", "attacks", "outcome")]
    assert figures == [100, 420, 1, -1] and not person["unfinished"]
    assert (person["by_person"], bot["rival"], bot["means"]["score"]) == (True, "oracle", 420)
    with pytest.warns(UserWarning, match="left out of the duels"):
        assert len(evaluate(path, versus=[Reader])["groups"]) == 1
    gif = tmp_path / "duel.gif"
    assert main(["watch", path, "--gif", str(gif), "--seconds", "0.1", "--scale", "0.1"]) == 0
    assert Image.open(gif).size == (96, 54)


def test_a_duel_that_was_left_in_the_lead_replays_as_unfinished(duel):
    duel.session.make_match.keywords["agent"] = DuelRival("random")
    strike_ten(duel)
    scores = [seat.game["score"] for seat in duel.match.seats]
    duel.scene.abandon()
    (game,) = replay.load_all(duel.session.replay_folder)
    info = replay.score(game)
    assert [info["score"], info["rival_score"]] == scores and scores[0] > scores[1]
    assert not info["finished"]
    with pytest.raises(UserError, match="its rival scores 0"):
        replay.score(dataclasses.replace(game, rival_actions=bytes(len(game.actions))))


def test_in_the_dark_neither_highway_gives_a_note_away(duel):
    strike_ten(duel)
    before = duel.picture()
    for seat in duel.match.seats:
        seat.game["flipped_row"], seat.game["flipped_lanes"] = 14, LANE_BITS[0]
    assert np.array_equal(before, duel.picture())
    duel.match._arena.fighters["dark_until"] = 0
    assert all(seat.screen()["notes"].any() for seat in duel.match.seats)


def test_the_menu_offers_only_what_a_duel_can_be(duel):
    duel.choose("Mode")
    duel.tap("right", "right", "down", "right")
    assert (duel.session.setup["mode"], duel.session.setup["endless"]) == ("hero", False)


def test_a_lane_bound_to_the_attacks_key_moves_the_attack(duel):
    session = duel.session
    session.control_names = LANE_NAMES  # as in a later solo game
    duel.choose("Keys")
    duel.tap("return")
    duel.tap("a", "s", "d", "f", "space")
    session.settings = load_settings(session.settings_path)
    offer_duels(session)
    assert (session.settings.keys["orange"], session.settings.keys["attack"]) == ("space", "h")


def test_an_option_that_a_duel_cannot_take_is_refused_before_the_window_opens(capsys):
    assert main(["play", "DuelHero-v0", "--option", "mode=echo"]) == 2
    assert "a duel cannot take mode=echo" in capsys.readouterr().err
