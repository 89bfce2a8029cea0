"""Runs copies of a Gymnasium environment for Tapewalk, which carries this script inside it.

Requests and replies pass over the socket on descriptor 3. Each is two 32-bit integers, a code and a
length, and then that many bytes. Numbers are doubles, apart from the bytes of an image.

    request    holds                                        the reply holds
    DESCRIBE   JSON: id, options                            JSON: the spaces and limits
    OPEN       JSON: id, options, count, watched, in_bytes  nothing
    ADVANCE    rows of: copy, seed, action                  for each: an answer's length, and that
    RENDER     copy                                         width, height, RGB bytes, a PNG file

A row is a reset, or a step if its seed is -1. Its answer is the reward, the ending, the observation
and the mask, and at an episode's end any metrics, in JSON.

A reply's code is -1 if all went well. Otherwise it counts the bytes that were ready when something
failed, and a message follows them.
"""

from __future__ import annotations

import ast
import functools
import hashlib
import importlib
import json
import os
import random
import re
import signal
import socket
import struct
import sys
import traceback
import zlib
from copy import deepcopy
from pathlib import Path
from typing import Any, Iterator

CHANNEL, LIFELINE = 3, 4
HEADER = struct.Struct("ii")
OUTCOME = struct.Struct("ddd")
GOING_ON, TERMINATED, TRUNCATED = 0, 1, 2  # As Ending has them.
TRIAL_EPISODES, TRIAL_STEPS = 20, 1000
MOST_METRICS = 100
WIDEST_PICTURE = 400

# A guard kills our process group once the lifeline closes. The kernel closes that however Tapewalk
# ends, and the guard acts even if step() never returns.
if os.fork() == 0:
    os.close(CHANNEL)
    os.read(LIFELINE, 1)
    os.killpg(0, signal.SIGKILL)
os.close(LIFELINE)
os.set_inheritable(CHANNEL, False)

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")  # pygame draws frames without a display.
os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PYGAME_HIDE_SUPPORT_PROMPT"):
    os.environ.setdefault(variable, "1")
try:
    import gymnasium
    import numpy as np
    from translation import Refusal, Translation, layout_of  # The build puts that file here.
except ImportError as error:
    sys.exit(str(error))


def value_of(text: str) -> Any:
    """An option as it was typed: JSON, a Python literal, or else plain text. 1e3 is whole."""
    if re.fullmatch(r"-?\d+(\.\d+)?[eE]\+?\d", text.strip()) and float(text).is_integer():
        return int(float(text))
    for parse in (lambda t: json.loads(t), lambda t: ast.literal_eval(t.strip())):
        try:
            return parse(text)
        except (ValueError, SyntaxError):
            pass
    return {"true": True, "false": False}.get(text.strip().lower(), text)


def import_code_of(name: str) -> None:
    module, _, registered = name.rpartition(":")
    if module:  # Only a module that the user named is looked for in the current folder.
        if os.getcwd() not in sys.path:
            sys.path.insert(0, os.getcwd())
        importlib.import_module(module)
        entry_point = getattr(gymnasium.registry.get(registered), "entry_point", None)
        if isinstance(entry_point, str):
            importlib.import_module(entry_point.split(":")[0])


def make(request: dict[str, Any], **more: Any) -> Any:
    options = {name: value_of(text) for name, text in request["options"].items()}
    options.pop("image_layout", None)  # That one is Tapewalk's.
    if (limit := options.get("max_episode_steps")) not in (None, -1):
        if not isinstance(limit, (int, float)) or limit < 1 or limit % 1 != 0:
            raise Refusal(f"max_episode_steps is {limit}, but must be a whole number from 1")
        options["max_episode_steps"] = int(limit)
    try:
        return gymnasium.make(request["id"], **{**options, **more})
    except gymnasium.error.UnregisteredEnv as error:
        raise Refusal(
            f"{error} If a module of yours registers it, name that too: gym:MODULE:ID"
        ) from None
    except gymnasium.error.Error as error:
        raise Refusal(str(error)) from None


def source_hash() -> str:
    """Of all the code that has been imported, apart from the standard library."""
    names = [getattr(each, "__dict__", {}).get("__file__") for each in list(sys.modules.values())]
    files = {Path(name) for name in names if isinstance(name, str)}
    digests: dict[Path, bytes] = {}
    while files := files - digests.keys():
        file = files.pop()
        is_installed = {"site-packages", "dist-packages"} & set(file.parts)
        if file.is_file() and (is_installed or Path(os.__file__).parent not in file.parents):
            digests[file] = hashlib.sha256(file.read_bytes()).digest()
            if file.suffix == ".py" and not is_installed:
                files.update(files_imported_by(file))
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()


def files_imported_by(file: Path) -> Iterator[Path]:
    """Where its imports may lead, since one inside a function may not have run yet."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        for alias in node.names if isinstance(node, (ast.Import, ast.ImportFrom)) else []:
            level, module = getattr(node, "level", 0), getattr(node, "module", None) or ""
            for path in [file.parents[level - 1]] if level else map(Path, sys.path):
                for name in filter(None, f"{module}.{alias.name}".split(".")):
                    path /= name
                    yield from (path.with_suffix(".py"), path / "__init__.py")


def metrics_of(info: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    """Its numbers, named as columns. Under "episode", a wrapper repeats ours and adds a clock."""
    for key, value in info.items():
        name = prefix + re.sub(r"[^\w./-]+|^\W+", "_", str(key).lower())
        if isinstance(value, dict) and name != "episode":
            yield from metrics_of(value, name + ".")
        elif isinstance(value, (int, float, np.generic, np.ndarray)):
            number = np.asarray(value)
            if number.size == 1 and number.dtype.kind in "biuf" and abs(number.item()) < 1e38:
                is_taken = name in ("", "episode", "step", "return", "length")
                yield "info." + name if is_taken else name, float(number.item())


def png_of(picture: Any) -> bytes:
    def chunk(kind: bytes, body: bytes) -> bytes:
        checksum = struct.pack(">I", zlib.crc32(kind + body))
        return struct.pack(">I", len(body)) + kind + body + checksum

    height, width, _ = picture.shape
    rows = b"".join(b"\0" + row.tobytes() for row in picture)
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


class Copy:
    """One environment. While it runs, `random` and `np.random` draw from generators of its own."""

    running: Copy

    def __init__(self, request: dict[str, Any], **more: Any) -> None:
        self.numpy_generator = np.random.MT19937()
        self.seed(0)
        import_code_of(request["id"])
        self.seed(0)  # Only the first copy imports, and all must draw alike after that.
        self.env = make(request, **more)
        for name in ("action_space", "observation_space"):  # A space has a generator too.
            space = vars(self.env.unwrapped)[name] = deepcopy(getattr(self.env.unwrapped, name))
            self.lend_generator(space)
        self.translation = Translation(layout_of(self.env), self.env)
        parts = self.translation.parts
        self.in_bytes = False
        self.plain_shape = None if parts[0].path or parts[0].counts else parts[0].shape

        # Where all is discrete, the same few observations come again and again.
        self.is_discrete = all(part.kind == "Discrete" for part in parts)
        room = 100_000 // (1 + sum(part.size for part in parts))
        self.remembered = functools.lru_cache(room)(self.checked)

    def lend_generator(self, space: Any) -> None:
        space._np_random = np.random.Generator(self.numpy_generator)
        parts = getattr(space, "spaces", ())
        for part in parts.values() if isinstance(parts, dict) else parts:
            self.lend_generator(part)

    def run(self) -> None:
        Copy.running = self
        np.random.set_bit_generator(self.numpy_generator)

    def seed(self, seed: int) -> None:
        self.run()
        self.last_seed = seed
        self.python_generator: random.Random | None = None  # Slow to seed, and seldom needed.
        np.random.seed(seed)

    def checked(self, observation: Any) -> bytes:
        numbers = self.translation.observation(observation)
        if not self.in_bytes:
            return numbers.tobytes()
        if (strays := numbers[numbers != numbers.clip(0, 255).round()]).size > 0:
            raise Refusal(f"its space says that its images are bytes, but one has {strays[0]:g}")
        return numbers.astype(np.uint8).tobytes()

    def encoded(self, observation: Any) -> bytes:
        """The same, sooner."""
        if type(observation) is np.ndarray and observation.shape == self.plain_shape:
            if not self.in_bytes:
                return observation.astype(float).tobytes()
            if observation.dtype == np.uint8:
                return observation.tobytes()
        elif self.is_discrete:
            parts = observation if type(observation) is tuple else (observation,)
            if {int, bool, np.int64}.issuperset(map(type, parts)):
                return self.remembered(observation)
        return self.checked(observation)

    def answer(self, observation: Any, info: Any, reward: Any = 0, ending: int = GOING_ON) -> bytes:
        self.ending, self.legal = ending, self.translation.all_legal
        if info:
            self.info.update(info)
        if ending == GOING_ON and self.legal.size > 0:
            self.legal = self.translation.legal(observation, info or {})
        rest = self.encoded(observation) + self.legal.tobytes()
        if ending != GOING_ON and self.info:
            rest += json.dumps(list(dict(metrics_of(self.info)).items())[:MOST_METRICS]).encode()
        return OUTCOME.pack(16 + len(rest), reward, ending) + rest

    def reset(self, seed: int) -> bytes:
        self.seed(seed)
        self.info: dict[Any, Any] = {}  # The last value of each key in this episode.
        observation, info = self.env.reset(seed=seed)
        return self.answer(observation, info)

    def step(self, action: Any) -> bytes:
        self.run()
        observation, reward, terminated, truncated, info = self.env.step(action)
        if not isinstance(reward, (float, int)):
            if reward is None or np.size(reward) != 1:
                raise Refusal(f"its reward is {reward!r}, but must be one number")
            reward = np.ravel(reward)[0]
        ending = TERMINATED if terminated else TRUNCATED if truncated else GOING_ON
        return self.answer(observation, info, reward, ending)

    def ends_within(self, steps: int, seed: int) -> bool:
        """Plays legal actions at random."""
        self.reset(seed)
        for _ in range(steps):
            action = self.env.action_space.sample()
            if self.legal.size > 0:
                weights = self.legal * (1 + np.random.random(self.legal.size))
                parts = np.split(weights, self.translation.choices.firsts[1:-1])
                if not self.legal.any():
                    raise Refusal("its action mask leaves no legal action")
                action = self.translation.decoded(np.array([part.argmax() for part in parts]))[0]
            self.step(action)
            if self.ending != GOING_ON:
                return True
        return False


def draw(name: str, /, *arguments: Any, **keywords: Any) -> Any:
    copy = Copy.running
    copy.python_generator = copy.python_generator or random.Random(copy.last_seed)
    return getattr(copy.python_generator, name)(*arguments, **keywords)


class Copies:
    """Each method answers one kind of request, by appending to `reply`."""

    def __init__(self) -> None:
        self.copies: list[Copy] = []

    def describe(self, payload: bytes, reply: list[bytes]) -> None:
        copy = Copy(json.loads(payload))
        self.copies = [copy]
        description = copy.translation.description()
        description["layout"] = json.dumps(copy.translation.layout, default=str)
        description["renders"] = "rgb_array" in copy.env.metadata.get("render_modes", [])
        spec = copy.env.spec or copy.env.unwrapped.spec
        if spec.max_episode_steps is not None:
            description["time_limit"] = float(spec.max_episode_steps)
            copy.ends_within(2, 0)  # So that Gymnasium's own checker has its say before any work.
        elif not all(copy.ends_within(TRIAL_STEPS, seed) for seed in range(TRIAL_EPISODES)):
            raise Refusal(
                f"it has no time limit, and a random episode went on for {TRIAL_STEPS} steps."
                " Give it one, as in --env-option max_episode_steps=1000"
            )
        if spec.reward_threshold is not None and np.isfinite(spec.reward_threshold):
            description["solved_at"] = float(spec.reward_threshold)
        reply.append(json.dumps({**description, "source_hash": source_hash()}).encode())

    def open(self, payload: bytes, reply: list[bytes]) -> None:
        request = json.loads(payload)
        gymnasium.logger.min_level = 40  # Its warnings were shown when it was described.
        more: dict[str, Any] = {"disable_env_checker": True}
        if request["watched"]:
            more["render_mode"] = "rgb_array"
        while len(self.copies) < request["count"]:
            self.copies.append(Copy(request, **more))
        for copy in self.copies:
            copy.in_bytes = request["in_bytes"]

    def advance(self, payload: bytes, reply: list[bytes]) -> None:
        translation = self.copies[0].translation
        rows = np.frombuffer(payload).reshape(-1, 2 + translation.choices.length)
        for (number, seed), action in zip(rows[:, :2].tolist(), translation.decoded(rows[:, 2:])):
            copy = self.copies[int(number)]
            reply.append(copy.step(action) if seed < 0 else copy.reset(int(seed)))

    def render(self, payload: bytes, reply: list[bytes]) -> None:
        env = self.copies[int(struct.unpack("d", payload)[0])].env
        picture = np.asarray(env.render())[:, :, :3]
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
    handlers = [copies.describe, copies.open, copies.advance, copies.render]
    while header := requests.read(HEADER.size):
        kind, length = HEADER.unpack(header)
        payload = requests.read(length)
        reply: list[bytes] = []
        code = -1
        try:
            handlers[kind](payload, reply)
        except (Exception, SystemExit) as error:
            code = sum(len(part) for part in reply)
            text = str(error) if isinstance(error, Refusal) else "\n" + traceback.format_exc()
            reply.append(text.rstrip().encode(errors="replace"))
        body = b"".join(reply)
        channel.sendall(HEADER.pack(code, len(body)) + body)
    for copy in copies.copies:
        copy.env.close()


# Swapping the state of `random` would cost more than many a step, so its functions are redirected.
for name in set(random.__all__) & set(dir(random.Random)):
    setattr(random, name, functools.partial(draw, name))
try:
    serve()
except ConnectionError:  # Tapewalk was killed.
    pass
