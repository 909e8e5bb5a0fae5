"""The study `memory-v1` for our own trainer, and the report of any trainer's results."""
