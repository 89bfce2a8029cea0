"""Runs copies of a Gymnasium environment for Tapewalk, which carries this script inside it.

Requests and replies pass over the socket on descriptor 3. Each is two 32-bit integers, a code and a
length, and then that many bytes. Numbers are doubles, and a state is an observation and its mask.

    request    holds                                      the reply holds
    DESCRIBE   JSON: id, options                          JSON: the spaces and limits
    OPEN       JSON: id, options, count, watched          nothing
    RESET      copy, seed                                 a state
    STEP       a row for each copy: copy, action          a row for each: reward, ending, state
    RENDER     copy                                       width, height, RGB bytes, a PNG file

A reply's code is -1 if all went well. Otherwise it counts the bytes that were ready when something
failed, and a message follows them.
"""

from __future__ import annotations

import ast
import json
import os
import signal
import socket
import struct
import sys
import traceback
import zlib
from typing import Any, Callable, Iterator

CHANNEL, LIFELINE = 3, 4
HEADER = struct.Struct("ii")
OUTCOME = struct.Struct("dd")
GOING_ON, TERMINATED, TRUNCATED = 0, 1, 2
TRIAL_EPISODES, TRIAL_STEPS = 20, 1000
WIDEST_PICTURE = 400


class Refusal(Exception):
    """A problem that its message explains better than a traceback would."""


def end_with_tapewalk() -> None:
    """Forks a guard, which kills our process group once the lifeline closes.

    The kernel closes it however Tapewalk ends, and the guard acts even if step() never returns.
    """
    if os.fork() == 0:
        os.close(CHANNEL)
        os.read(LIFELINE, 1)
        os.killpg(0, signal.SIGKILL)
    os.close(LIFELINE)
    os.set_inheritable(CHANNEL, False)


end_with_tapewalk()
os.environ.setdefault("SDL_VIDEODRIVER", "dummy")  # pygame draws frames without a display.
os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PYGAME_HIDE_SUPPORT_PROMPT"):
    os.environ.setdefault(variable, "1")
try:
    import gymnasium
    import numpy as np
    from gymnasium import spaces

    missing = ""
except ImportError as error:
    missing = (
        f"{sys.executable} cannot import Gymnasium ({error}). Run `{sys.executable} -m pip install"
        " gymnasium`, or name an interpreter that has it with --python"
    )


def value_of(text: str) -> Any:
    """An option as it was typed: JSON, a Python literal, or else plain text."""
    for parse in (lambda t: json.loads(t), lambda t: ast.literal_eval(t.strip())):
        try:
            return parse(text)
        except (ValueError, SyntaxError):
            pass
    return {"true": True, "false": False}.get(text.strip().lower(), text)


def make(request: dict[str, Any], **more: Any) -> Any:
    # Only a module that the user named is looked for in the current folder.
    if ":" in request["id"] and os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    options = {name: value_of(text) for name, text in request["options"].items()}
    try:
        return gymnasium.make(request["id"], **{**options, **more})
    except gymnasium.error.UnregisteredEnv as error:
        raise Refusal(
            f"{error} If a module of yours registers it, name that too: gym:MODULE:ID"
        ) from None
    except gymnasium.error.Error as error:
        raise Refusal(str(error)) from None


def observation_names(space: Any, name: str) -> Iterator[str]:
    """A name for each number that spaces.flatten gives."""
    if isinstance(space, (spaces.Tuple, spaces.Dict)):
        parts = space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces)
        for key, part in parts:
            first = key if isinstance(key, str) else f"part {key}"
            yield from observation_names(part, f"{name}.{key}" if name else first)
    elif isinstance(space, spaces.Discrete):
        yield from (f"{name} = {space.start + i}" for i in range(space.n))
    elif isinstance(space, (spaces.Box, spaces.MultiDiscrete, spaces.MultiBinary)):
        yield from (f"{name}[{i}]" for i in range(spaces.flatdim(space)))
    else:
        raise Refusal(
            f"observations from {space} are not supported. With a gymnasium.ObservationWrapper,"
            " make them a Box, Discrete, MultiDiscrete or MultiBinary, or a Tuple or Dict of those"
        )


def describe_observations(space: Any) -> dict[str, Any]:
    if isinstance(space, spaces.Discrete):
        return {"size": 1, "cells": int(space.n)}
    names = list(observation_names(space, ""))
    if isinstance(space, (spaces.Box, spaces.MultiBinary)):
        shape = [int(length) for length in space.shape]
        return {"size": len(names), "shape": shape if len(shape) in (2, 3) else []}
    return {"size": len(names), "names": names}


def describe_actions(space: Any) -> dict[str, Any]:
    if isinstance(space, spaces.Box):  # JSON has no infinity.
        low, high = (np.clip(x.astype(float), -1e300, 1e300) for x in (space.low, space.high))
        return {"low": low.ravel().tolist(), "high": high.ravel().tolist()}
    if isinstance(space, spaces.Discrete):
        return {"counts": [int(space.n)]}
    if isinstance(space, spaces.MultiDiscrete):
        return {"counts": space.nvec.ravel().tolist()}
    if isinstance(space, spaces.MultiBinary):
        return {"counts": [2] * spaces.flatdim(space)}
    raise Refusal(
        f"actions from {space} are not supported. With a gymnasium.ActionWrapper, make them a Box,"
        " Discrete, MultiDiscrete or MultiBinary"
    )


def observation_encoder(space: Any) -> Callable[[Any], Any]:
    if isinstance(space, spaces.Discrete):
        return lambda observation: np.asarray(observation, float) - space.start
    if isinstance(space, (spaces.Box, spaces.MultiBinary)):
        return lambda observation: np.asarray(observation, float)
    return lambda observation: np.asarray(spaces.flatten(space, observation), float)


def action_decoder(space: Any) -> Callable[[Any], Any]:
    """From rows of our numbers to actions of the space's own shape and dtype."""
    shape = (-1, *space.shape)
    if not isinstance(space, spaces.Box):
        start = getattr(space, "start", 0)
        return lambda rows: (rows.reshape(shape) + start).astype(space.dtype)
    if space.dtype.kind == "f":
        return lambda rows: rows.reshape(shape).astype(space.dtype)
    return lambda rows: rows.round().reshape(shape).astype(space.dtype)


def flat_mask(mask: Any, space: Any) -> Any:
    """1 for each legal option, from a flat array or from what space.sample(mask) would take."""
    if isinstance(mask, (tuple, list)):
        return np.concatenate([flat_mask(part, None) for part in mask])
    flat = np.asarray(mask).ravel()
    if isinstance(space, spaces.MultiBinary) and flat.size == spaces.flatdim(space):
        flat = np.stack([flat != 1, flat != 0], axis=1).ravel()  # Must be 0, must be 1, or 2: free.
    return (flat != 0).astype(float)


def random_episode(env: Any, seed: int, steps: int) -> tuple[bool, bool]:
    """Whether it ended within `steps`, and whether it had a mask."""
    space = env.action_space
    counts = describe_actions(space).get("counts", [])
    decode, random = action_decoder(space), np.random.default_rng(seed)
    space.seed(seed)
    _, info = env.reset(seed=seed)
    has_mask = False
    for _ in range(steps):
        action = space.sample()
        if counts and "action_mask" in info:
            has_mask = True
            legal = flat_mask(info["action_mask"], space)
            require_size(legal, sum(counts), "action_mask")
            parts = np.split(legal, np.cumsum(counts)[:-1])
            choices = [np.argmax(part * (1 + random.random(part.size))) for part in parts]
            action = decode(np.array(choices, float))[0]
        _, _, terminated, truncated, info = env.step(action)
        if terminated or truncated:
            return True, has_mask
    return False, has_mask


def require_size(values: Any, size: int, what: str) -> None:
    if values.size != size:
        raise Refusal(f"its {what} has {values.size} numbers, but its space calls for {size}")


def png_of(picture: Any) -> bytes:
    def chunk(kind: bytes, body: bytes) -> bytes:
        checksum = struct.pack(">I", zlib.crc32(kind + body))
        return struct.pack(">I", len(body)) + kind + body + checksum

    height, width, _ = picture.shape
    rows = b"".join(b"\0" + row.tobytes() for row in picture)
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


class Copies:
    """Each method answers one kind of request, by appending to `reply`."""

    def __init__(self) -> None:
        self.envs: list[Any] = []

    def describe(self, payload: bytes, reply: list[bytes]) -> None:
        env = make(json.loads(payload))
        self.envs = [env]
        description = {
            "observations": describe_observations(env.observation_space),
            "actions": describe_actions(env.action_space),
            "renders": "rgb_array" in env.metadata.get("render_modes", []),
        }
        spec = env.spec or env.unwrapped.spec
        limit = spec.max_episode_steps
        if limit is None:
            trials = (random_episode(env, seed, TRIAL_STEPS) for seed in range(TRIAL_EPISODES))
            if not all(has_ended for has_ended, _ in trials):
                raise Refusal(
                    f"it has no time limit, and a random episode went on for {TRIAL_STEPS} steps."
                    " Give it one, as in --env-option max_episode_steps=1000"
                )
        else:
            description["time_limit"] = float(limit)
        if spec.reward_threshold is not None and np.isfinite(spec.reward_threshold):
            description["solved_at"] = float(spec.reward_threshold)
        description["has_mask"] = random_episode(env, 0, 2)[1]
        reply.append(json.dumps(description).encode())

    def open(self, payload: bytes, reply: list[bytes]) -> None:
        request = json.loads(payload)
        gymnasium.logger.min_level = 40  # Its warnings were shown when it was described.
        more: dict[str, Any] = {"disable_env_checker": True}
        if request["watched"]:
            more["render_mode"] = "rgb_array"
        while len(self.envs) < request["count"]:
            self.envs.append(make(request, **more))
        self.action_space = self.envs[0].action_space
        self.encode = observation_encoder(self.envs[0].observation_space)
        self.decode = action_decoder(self.action_space)
        self.row_size = 1 + int(np.prod(self.action_space.shape))
        self.observation_size, self.mask_size = request["observation_size"], request["mask_size"]

    def state_of(self, observation: Any, info: dict[str, Any]) -> bytes:
        numbers = self.encode(observation)
        require_size(numbers, self.observation_size, "observation")
        if self.mask_size == 0:
            return numbers.tobytes()
        mask = info.get("action_mask")
        legal = np.ones(self.mask_size) if mask is None else flat_mask(mask, self.action_space)
        require_size(legal, self.mask_size, "action_mask")
        return numbers.tobytes() + legal.tobytes()

    def reset(self, payload: bytes, reply: list[bytes]) -> None:
        copy, seed = (int(number) for number in struct.unpack("dd", payload))
        observation, info = self.envs[copy].reset(seed=seed)
        reply.append(self.state_of(observation, info))

    def step(self, payload: bytes, reply: list[bytes]) -> None:
        rows = np.frombuffer(payload).reshape(-1, self.row_size)
        for copy, action in zip(rows[:, 0].tolist(), self.decode(rows[:, 1:])):
            observation, reward, terminated, truncated, info = self.envs[int(copy)].step(action)
            ending = TERMINATED if terminated else TRUNCATED if truncated else GOING_ON
            reply.append(OUTCOME.pack(reward, ending) + self.state_of(observation, info))

    def render(self, payload: bytes, reply: list[bytes]) -> None:
        picture = np.asarray(self.envs[int(struct.unpack("d", payload)[0])].render())[:, :, :3]
        shrink = -(-picture.shape[1] // WIDEST_PICTURE)
        if shrink > 1:  # Each pixel becomes the mean of a square, so that thin lines stay.
            height, width = picture.shape[0] // shrink, picture.shape[1] // shrink
            squares = (picture[i::shrink, j::shrink] for i in range(shrink) for j in range(shrink))
            picture = sum(each[:height, :width].astype(np.uint32) for each in squares) // shrink**2
        picture = picture.astype(np.uint8)
        reply += [struct.pack("dd", *picture.shape[1::-1]), picture.tobytes(), png_of(picture)]


def serve() -> None:
    channel = socket.socket(fileno=CHANNEL)
    requests = open(CHANNEL, "rb", closefd=False)
    copies = Copies()
    handlers = [copies.describe, copies.open, copies.reset, copies.step, copies.render]
    while header := requests.read(HEADER.size):
        kind, length = HEADER.unpack(header)
        payload = requests.read(length)
        reply: list[bytes] = []
        code = -1
        try:
            if missing:
                raise Refusal(missing)
            handlers[kind](payload, reply)
        except (Exception, SystemExit) as error:
            code = sum(len(part) for part in reply)
            text = str(error) if isinstance(error, Refusal) else "\n" + traceback.format_exc()
            reply.append(text.rstrip().encode(errors="replace"))
        body = b"".join(reply)
        channel.sendall(HEADER.pack(code, len(body)) + body)
    for env in copies.envs:
        env.close()


try:
    serve()
except ConnectionError:  # Tapewalk was killed.
    pass
