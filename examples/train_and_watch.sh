#!/usr/bin/env bash
# Train an agent, score it, and watch it. Arguments go to `train`.
set -euo pipefail

endless-hero train --run-dir runs/first "$@"
endless-hero eval runs/first --option difficulty=hard --episodes 10
endless-hero watch runs/first --gif first.gif --seconds 2   # without --gif, in a window
