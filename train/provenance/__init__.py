"""Digests of a user's own code, so that a result is never taken for another version's."""
