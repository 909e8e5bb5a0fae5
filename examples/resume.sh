#!/usr/bin/env bash
# Kill a run outright, then finish it. Arguments go to the `train` that resumes.
set -euo pipefail

endless-hero train blind-gru --run-dir runs/killed --checkpoint-seconds 0 &
until compgen -G "runs/killed/checkpoints/*.pt" >/dev/null; do
    kill -0 $!   # stop here if the run has failed
    sleep 0.1
done
kill -KILL $!
wait $! || true

endless-hero train --resume --run-dir runs/killed "$@"
