#!/usr/bin/env bash
# Play a song by hand beside a bot, close the window, and see how you compare with agents.
set -euo pipefail

endless-hero song first.chart --export --option difficulty=medium song_rows=64
endless-hero play --option song=first.chart difficulty=medium --versus reader "$@"
endless-hero eval replays --versus reader random
