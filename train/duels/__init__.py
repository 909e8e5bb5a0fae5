"""Duels between named players: the single-agent envs, and round robins."""
