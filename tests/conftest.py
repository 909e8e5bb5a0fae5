import os
import sys

os.environ["WANDB_MODE"] = "offline"
os.environ["WANDB_ERROR_REPORTING"] = "false"
os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
# Despite its name, this makes Ray take 127.0.0.1 as the machine's address on every system.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
# After a failed start of its sound, SDL keeps SIGTERM, and workers that later tests fork ignore it.
os.environ["SDL_NO_SIGNAL_HANDLERS"] = "1"
