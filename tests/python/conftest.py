import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def command():
    """Runs the program that $TAPEWALK names, which can then import recorded.py."""

    def run(*words, **variables):
        variables.update(PYTHONPATH=str(Path(__file__).parent), PYTHONDONTWRITEBYTECODE="1")
        line = [os.environ["TAPEWALK"], *map(str, words), "--python", sys.executable]
        done = subprocess.run(line, env={**os.environ, **variables}, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    return run


@pytest.fixture(scope="session")
def cartpole(command, tmp_path_factory):
    """A folder with runs/mine in it, which has solved CartPole."""
    folder = tmp_path_factory.mktemp("cartpole")
    command("train", "--algo", "ppo", "--eval-episodes", "0", "--out", folder / "runs/mine")
    return folder
