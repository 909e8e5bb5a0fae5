"""`GymHero-v0`: the game of the Gym Hero paper, on the same engine."""
