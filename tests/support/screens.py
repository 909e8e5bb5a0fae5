"""A real X server with no screen, and keys pressed through it."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest

PATIENCE = 120  # seconds; the engine may have to compile


@contextmanager
def virtual_display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp"]
    with subprocess.Popen([*command, "-noreset"], stdout=subprocess.PIPE, text=True) as server:
        number = server.stdout.readline().strip()
        # Xvfb has no graphics card, and OpenGL in software is slow.
        sdl = {"SDL_VIDEODRIVER": "x11", "SDL_FRAMEBUFFER_ACCELERATION": "0"}
        try:
            yield {**os.environ, "DISPLAY": f":{number}", **sdl}
        finally:
            server.terminate()


def xdotool(display, words):
    done = subprocess.run(["xdotool", *words.split()], env=display, capture_output=True)
    return done.stdout.decode().strip()


def wait_for(display, game, scene):
    """The window, once it shows this screen."""
    deadline = time.monotonic() + PATIENCE
    find = "search --onlyvisible --class ."
    while xdotool(display, f"{find} getwindowname") != f"Endless Hero: {scene}":
        assert game.poll() is None and time.monotonic() < deadline, f"no {scene} screen"
        time.sleep(0.05)
    return xdotool(display, find)
