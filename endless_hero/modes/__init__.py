"""The modes. Each is one module whose `MODE` declares all of it: see `mode.Mode`."""

# States store a mode by its place here, so add to the end.
BUILT_IN = ("hero", "blind", "echo", "mystery", "spotlight", "encore", "cue", "capo")
