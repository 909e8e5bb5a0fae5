"""The rules and the observations, as compiled functions over arrays of games."""
