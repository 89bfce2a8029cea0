"""Policies that Tapewalk trained, acting through its own C++.

    policy = tapewalk.load("runs/mine")
    action, state = policy.predict(observation)
"""

from __future__ import annotations

import json
import os
import re
import secrets
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._core import Error, Predictor, layout_of_built_in, metadata
from .translation import Translation, layout_of

__all__ = ["Policy", "State", "load"]

State = tuple[NDArray[np.float32], ...]


class Policy:
    """What `load` gives."""

    def __init__(self, spaces: Translation, predictor: Predictor) -> None:
        self._spaces, self._predictor = spaces, predictor
        self._state_size = predictor.state_size

    def predict(
        self,
        observation: Any,
        state: State | None = None,
        episode_start: ArrayLike | None = None,
        deterministic: bool = False,
        action_masks: Any = None,
    ) -> tuple[Any, State | None]:
        """An action for one observation, or for each of a batch, and the state for the next call.

        `state` holds a policy's frames and memory, and is None for one that has neither. A row
        starts afresh where `episode_start` is true, and all do if `state` is None. With
        `deterministic` the action is the most likely one, and otherwise it is sampled.
        `action_masks` is true for each legal option.
        """
        spaces, batch = self._spaces, self._batch_of(observation)
        rows = batch[0] if batch else 1
        if action_masks is not None and not spaces.choices.counts:
            raise ValueError("only choices can be masked, not continuous actions")
        seen = spaces.observation(observation, batch)
        legal = spaces.legal(observation, {"action_masks": action_masks}, batch)
        states = starts = None
        if self._state_size > 0:
            states, starts = self._carried(state, episode_start, rows)
        numbers = np.empty((rows, spaces.choices.length), np.float32)
        self._predictor.predict(seen, legal, bool(deterministic), numbers, states, starts)
        actions = spaces.decoded(numbers)
        return actions if batch else actions[0], None if states is None else (states,)

    def _batch_of(self, observation: Any) -> tuple[int, ...]:
        """(rows,) if each part has one more axis in front, as from a vector environment, or ()."""
        if not self._spaces.is_whole and not isinstance(observation, (tuple, Mapping)):
            return ()
        try:
            for part in self._spaces.parts:
                value = observation
                for key in part.path:
                    value = value[key]
                shape = np.asarray(value).shape
                if not shape or shape[1:] != part.shape:
                    return ()
        except (LookupError, TypeError, ValueError):
            return ()  # The translation says what is wrong with it.
        return shape[:1]

    def _carried(self, state: State | None, episode_start: Any, rows: int) -> tuple[Any, Any]:
        """A copy of the state, and for each row whether it starts afresh."""
        shape = (rows, self._state_size)
        if state is None:
            return np.zeros(shape, np.float32), np.ones(rows, bool)
        if [np.asarray(each).shape for each in state] != [shape]:
            raise ValueError(f"the state must be as predict gave it: one array {shape} in a tuple")
        starts = np.asarray(episode_start, bool).ravel()  # None is false.
        if starts.size not in (1, rows):
            raise ValueError(f"episode_start has {starts.size} flags, for {rows} observations")
        return np.array(state[0], np.float32, order="C"), starts.repeat(rows // starts.size)


def load(path: str | os.PathLike[str], env: Any = None, *, seed: int | None = None) -> Policy:
    """The policy in a file, or the last one of a run folder.

    The file describes its spaces. If `env` is given, those of that Gymnasium environment are used
    instead. `seed` makes sampled actions repeat.
    """
    path = os.fspath(path)
    os.stat(path)  # For the usual FileNotFoundError.
    stored = metadata(path)
    if "env" not in stored:
        raise ValueError(f"{path} is no policy that Tapewalk saved")
    layout: Any  # As JSON, or parsed.
    if env is not None:
        layout = layout_of(_one_copy_of(env))
    else:
        layout = stored.get("layout") or _layout_of_older(path, stored)
    try:
        spaces = Translation(json.loads(layout) if isinstance(layout, str) else layout)
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(f"{path}: its layout is damaged: {error!r}") from None
    name = stored["env"] if env is None else "environment"
    seed = secrets.randbits(64) if seed is None else int(seed) % 2**64
    return Policy(spaces, Predictor(path, name, spaces.description(), seed))


def _one_copy_of(env: Any) -> Any:
    """A vector environment of Gymnasium has the spaces of a whole batch."""
    return SimpleNamespace(
        observation_space=getattr(env, "single_observation_space", env.observation_space),
        action_space=getattr(env, "single_action_space", env.action_space),
    )


def _layout_of_older(path: str, stored: dict[str, str]) -> Any:
    """A file from before 0.3.0 only names its environment."""
    name = stored["env"]
    advice = (
        f"{path} is from before Tapewalk 0.3.0, and does not describe the spaces of {name}."
        " Give the environment too: tapewalk.load(path, env)"
    )
    if not name.startswith("gym:"):
        try:
            return layout_of_built_in(path)
        except Error as error:
            raise ValueError(f"{advice}\n({error})") from None
    # Importing runs code, so a file may not ask for a module, by its ID or by an option.
    if re.match("gym:(.*:|GymV2)", name, re.S) or any(key.startswith("env.") for key in stored):
        raise ValueError(advice)
    try:
        import gymnasium

        with gymnasium.make(name.removeprefix("gym:")) as env:
            return layout_of(env)
    except Exception as error:
        raise ValueError(advice) from error
