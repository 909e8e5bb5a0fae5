"""Running trials on a Ray cluster. Files travel with the tasks, so no disk need be shared."""

import functools
import logging
import shutil
import socket
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError
from endless_hero.train.jobs.inputs import Input, inputs_of
from endless_hero.train.jobs.local_workers import ATTEMPTS, WORKER_DIED, Outcomes
from endless_hero.train.jobs.parcels import pack, run_with_parcels, write_files
from endless_hero.train.jobs.trials import Trial
from endless_hero.train.provenance.files import is_users
from endless_hero.train.runs.tracking import variables_for_a_cluster

SECONDS_TO_CONNECT = 10


@contextmanager
def connected(address: str) -> Iterator[None]:
    try:
        import ray
    except ImportError:
        raise UserError("--ray needs Ray, which is not installed: pip install ray") from None
    if ray.is_initialized():  # the caller's own connection
        yield
        return
    try:
        host, _, port = address.rpartition("/")[2].rpartition(":")
        if port.isdecimal() and host:  # Ray itself would go on trying for minutes
            socket.create_connection((host.strip("[]"), int(port)), SECONDS_TO_CONNECT).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(f"cannot reach Ray at {address}: {error}") from None
    try:
        yield
    finally:
        ray.shutdown()


def run_on_ray(trials: Sequence[Trial], path_of: Callable[[Trial], Path], count: int) -> Outcomes:
    """Yield each trial with its result, as it ends. One whose worker dies starts again."""
    import ray

    from endless_hero.train.hardware.devices import device_on_cluster

    cluster_gpus = ray.cluster_resources().get("GPU", 0)

    @functools.cache
    def task_needing(cpus: int, gpus: int) -> Any:
        nodes = (node["Resources"] for node in ray.nodes() if node["Alive"])
        if not any(node.get("CPU", 0) >= cpus and node.get("GPU", 0) >= gpus for node in nodes):
            # No refusal, as a cluster that scales adds nodes only for tasks that wait.
            print(
                f"waiting for Ray to add a node with CPU={cpus} and GPU={gpus}, as it has none; "
                "if it will not, press Ctrl-C and change `device` or `threads`",
                file=sys.stderr,
            )
        return ray.remote(
            num_cpus=cpus,
            num_gpus=gpus,
            max_calls=gpus,  # a worker keeps the first GPU that it is shown; 0 sets no limit
            max_retries=ATTEMPTS - 1,
            runtime_env={"env_vars": variables_for_a_cluster()},
        )(run_with_parcels)

    send = functools.cache(lambda own: ray.put(pack(own)))
    waiting = deque(trials)
    running: dict[Any, Trial] = {}
    try:
        while waiting or running:
            while waiting and len(running) < count:
                trial = waiting.popleft()
                trial = trial.on(device_on_cluster(trial.device, cluster_gpus))
                task = task_needing(trial.settings.get("threads", 1), int(trial.device == "cuda"))
                songs_and_runs, code = inputs_of(trial.settings)
                packages = {name for own in code.values() for name in own.packages}
                modules = [Input("module", name) for name in packages if is_users(name)]
                parcels = map(send, songs_and_runs + modules)
                running[task.remote(trial, path_of(trial), *parcels)] = trial
            (ended,), _ = ray.wait(list(running))
            trial = running.pop(ended)
            try:
                result, files = ray.get(ended)
            except ray.exceptions.WorkerCrashedError:
                result = WORKER_DIED
            except ray.exceptions.RayError as error:
                result = {"error": f"Ray: {str(error).splitlines()[-1]}", "traceback": str(error)}
            else:
                if "error" not in result:  # it supersedes an earlier try's half-finished run
                    shutil.rmtree(path_of(trial), ignore_errors=True)
                    write_files(path_of(trial), files)
            yield trial, result
    finally:
        for unfinished in running:
            ray.cancel(unfinished, force=True)
