"""Bots, runs and users' policies as players, and the one loop that plays episodes."""
