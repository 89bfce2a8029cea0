"""Between a Gymnasium environment's spaces and Tapewalk's rows of numbers.

The bridge and the Python module both run this file. It works from a layout, which is the spaces as
plain data, so that a stored policy needs no Gymnasium. A `batch` is () for one, or (rows,).
"""

from __future__ import annotations

import functools
import inspect
import itertools
import math
import operator
import reprlib
from typing import Any, Iterator
from urllib.parse import quote

import numpy as np

KINDS = ("Box", "Discrete", "MultiDiscrete", "MultiBinary")
MASK_NAMES = ("action_mask", "action_masks")


class Refusal(ValueError):
    """A problem that its message explains better than a traceback would."""


def layout_of(env: Any) -> dict[str, Any]:
    """docs/formats.md describes it."""
    from gymnasium import spaces

    def part(space: Any, wrapper: str, or_else: str = "") -> dict[str, Any]:
        kind = next((kind for kind in KINDS if isinstance(space, getattr(spaces, kind))), None)
        if kind is None:
            raise Refusal(
                f"{wrapper.lower()}s from {space} are not supported. With a gymnasium.{wrapper}"
                f"Wrapper, make them a Box, Discrete, MultiDiscrete or MultiBinary{or_else}"
            )
        result = {"kind": kind, "dtype": space.dtype.name, "text": str(space)}
        result["shape"] = [int(length) for length in space.shape]
        if "Discrete" in kind:
            result["counts"] = np.ravel(space.n if kind == "Discrete" else space.nvec).tolist()
            result["starts"] = np.ravel(space.start).tolist()
        elif kind == "Box" and wrapper == "Action":
            for name in ("low", "high"):  # JSON has no infinity.
                limits = getattr(space, name).astype(float).clip(-1e300, 1e300)
                result[name] = limits.ravel().tolist()
        elif space.dtype == np.uint8 and (space.low == 0).all() and (space.high == 255).all():
            result["is_bytes"] = True
        return result

    def parts(space: Any, path: tuple[Any, ...]) -> Iterator[dict[str, Any]]:
        if not isinstance(space, (spaces.Tuple, spaces.Dict)):
            yield {"path": path, **part(space, "Observation", ", or a Tuple or Dict")}
            return
        for key, each in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
            yield from parts(each, (*path, key))

    observations = list(parts(env.observation_space, ()))
    return {"observations": observations, "actions": part(env.action_space, "Action")}


def mask_places(env: Any) -> Iterator[tuple[Any, str]]:
    """The attributes that may give a mask, from the outermost wrapper inwards."""
    for name in MASK_NAMES:
        method = getattr(type(env), name, None)
        arguments = inspect.signature(method).parameters.values() if callable(method) else []
        if sum(each.default is each.empty for each in arguments) <= 1:  # Taxi's takes a state.
            yield env, name
    if env is not env.unwrapped:
        yield from mask_places(env.env)


class Part:
    """A space that holds no others. `path` has the keys that lead to it in a Dict or Tuple."""

    def __init__(self, layout: dict[str, Any]) -> None:
        self.kind, self.dtype = layout["kind"], np.dtype(layout["dtype"])
        self.path, self.shape = tuple(layout.get("path", ())), tuple(layout["shape"])
        self.text = layout.get("text", f"a {self.kind} of shape {self.shape}")
        self.is_bytes = layout.get("is_bytes", False)
        self.low, self.high = (np.array(layout.get(name, [])) for name in ("low", "high"))
        self.length = math.prod(self.shape)

        # The options of each choice. A Box has no choices.
        switches = self.length if self.kind == "MultiBinary" else 0
        self.counts: list[int] = layout.get("counts", [2] * switches)
        starts = layout.get("starts", [0] * len(self.counts))
        self.starts, self.has_starts = np.array(starts, float), any(starts)
        self.options = [range(start, start + count) for count, start in zip(self.counts, starts)]
        self.firsts = np.cumsum([0, *self.counts]).tolist()  # Where each choice's options begin.
        self.all_options = np.fromiter(itertools.chain(*self.options), float)
        self.choice_of_option = np.repeat(np.arange(len(self.counts)), self.counts)

        self.is_one_hot = "Discrete" in self.kind
        self.size = self.firsts[-1] if self.is_one_hot else self.length
        self.key = "/".join(quote(str(key), safe="") for key in self.path) + f":{self.size}"

    def names(self) -> list[str]:
        name = ".".join(str(key) for key in self.path)
        name = f"part {name}" if name[:1].isdigit() else name
        if self.kind == "Discrete":
            return [f"{name} = {option}" for option in self.options[0]]
        return [f"{name}[{i}]" for i in range(self.size)]

    def numbers(self, value: Any, batch: tuple[int, ...] = ()) -> Any:
        """This part of an observation, checked."""
        try:
            for key in self.path:
                value = value[key]
            numbers, shape = np.asarray(value, float), batch + self.shape
            if numbers.shape != shape:  # Only axes of length 1 may differ.
                if numbers.squeeze().shape != tuple(length for length in shape if length != 1):
                    raise ValueError(f"it has the shape {numbers.shape}")
            if self.counts:
                for choice, options in zip(numbers.ravel().tolist(), itertools.cycle(self.options)):
                    if choice % 1 != 0 or int(choice) not in options:
                        raise ValueError(f"{choice:g} is no option")
            return numbers.reshape(*batch, self.length) if batch else numbers.ravel()
        except (LookupError, TypeError, ValueError) as error:
            shown = reprlib.repr(value.tolist() if hasattr(value, "tolist") else value)
            where = "observation" + "".join(f"[{key!r}]" for key in self.path)
            raise Refusal(f"the {where} is not in {self.text}: got {shown} ({error})") from None

    def flat(self, observation: Any, batch: tuple[int, ...] = ()) -> Any:
        """The same, as gymnasium.spaces.flatten gives it."""
        numbers = self.numbers(observation, batch)
        if not self.is_one_hot:
            return numbers
        return (numbers.take(self.choice_of_option, -1) == self.all_options).astype(float)


class Translation:
    def __init__(self, layout: dict[str, Any], env: Any = None) -> None:
        self.layout = layout
        self.parts = [Part(each) for each in layout["observations"]]
        self.is_whole = [part.path for part in self.parts] == [()]  # No Dict or Tuple.
        self.is_cell = self.is_whole and self.parts[0].kind == "Discrete"
        self.choices = Part(layout["actions"])
        self.all_legal = np.ones(self.choices.firsts[-1])
        self.mask_places = [] if env is None else list(mask_places(env))

        # Of several masks deeper in an observation, none is known to be the agent's own.
        paths = {part.path[: i + 1] for part in self.parts for i in range(len(part.path))}
        paths = {path for path in paths if path[-1] in MASK_NAMES}
        self.mask_paths = [path for path in paths if len(path) == 1 or len(paths) == 1]

    def description(self) -> dict[str, Any]:
        """The rows of numbers, for C++."""
        result: dict[str, Any] = {"size": sum(part.size for part in self.parts)}
        result["counts"] = self.choices.counts
        if self.is_cell:
            result.update(size=1, cells=self.parts[0].size)
        elif not self.is_whole or self.parts[0].is_one_hot:
            result["names"] = [name for part in self.parts for name in part.names()]
            if any(isinstance(key, str) for part in self.parts for key in part.path):
                result["keys"] = ",".join(part.key for part in self.parts)
        elif len(shape := self.parts[0].shape) in (2, 3):
            result["shape"] = shape
            if self.parts[0].is_bytes:  # An environment in C++ has divided them by 255 already.
                result["is_image" if self.parts[0].dtype == np.uint8 else "is_scaled_image"] = True
        if self.choices.kind == "Box":
            result.update(low=self.choices.low.tolist(), high=self.choices.high.tolist())
        return result

    def observation(self, observation: Any, batch: tuple[int, ...] = ()) -> Any:
        if self.is_cell:
            return self.parts[0].numbers(observation, batch) - self.parts[0].starts
        if len(self.parts) == 1:
            return self.parts[0].flat(observation, batch)
        return np.concatenate([part.flat(observation, batch) for part in self.parts], -1)

    def decoded(self, rows: Any) -> Any:
        """From rows of our numbers to actions of the space's own shape and dtype."""
        space = self.choices
        if space.has_starts:
            rows = rows + space.starts
        elif space.dtype == np.float64:  # A fixed number may be one that no float holds.
            rows = np.minimum(np.maximum(rows, space.low), space.high)
        elif space.dtype.kind != "f" and not space.counts:
            rows = rows.round()
        return rows.astype(space.dtype).reshape(-1, *space.shape)

    def legal(self, observation: Any, info: dict[str, Any], batch: tuple[int, ...] = ()) -> Any:
        """1 for each option that no mask forbids, however the masks are given."""
        if not self.choices.counts:
            return self.all_legal
        masks = list(map(info.get, MASK_NAMES))
        for path in self.mask_paths:
            masks.append(functools.reduce(operator.getitem, path, observation))
        for layer, name in self.mask_places:
            if (found := getattr(layer, name, None)) is not None:
                masks.append(found() if callable(found) else found)
                break
        legal = self.all_legal
        for mask in masks:
            if mask is not None:
                legal = legal * self.flat_mask(mask, batch)
        if legal is not self.all_legal and self.choices.kind == "MultiDiscrete":
            firsts = self.choices.firsts[:-1]
            legal[..., firsts] += np.add.reduceat(legal, firsts, -1) == 0  # If none is, the first.
        return legal

    def flat_mask(self, mask: Any, batch: tuple[int, ...]) -> Any:
        """From a flat array, or from what action_space.sample(mask) would take."""
        flat, space = raveled(mask, batch), self.choices
        if space.kind == "MultiBinary" and flat.shape[-1] == len(space.counts):
            if flat.dtype != np.int8 and 2 not in flat:
                raise Refusal(
                    f"the mask {flat.tolist()} of {space.text} is ambiguous: a 1 may allow a"
                    " switch or force it on. Give an int8 array of 0 for off, 1 for on and 2 for"
                    " either, or for each switch two flags: whether it may be off, and on"
                )
            flat = np.stack([flat != 1, flat != 0], -1).reshape(*flat.shape[:-1], -1)
        if flat.shape != batch + self.all_legal.shape or not set(flat.ravel().tolist()) <= {0, 1}:
            raise Refusal(
                f"the action mask is {reprlib.repr(flat.tolist())}, but {space.text} calls for"
                f" {self.all_legal.size} flags{' in each row' if batch else ''}: 1 for a legal"
                " option, and 0 for any other"
            )
        return flat


def raveled(mask: Any, batch: tuple[int, ...] = ()) -> Any:
    """Of a batch, a tuple has a mask for each choice, and anything else one for each row."""
    if isinstance(mask, tuple if batch else (tuple, list)) and not all(map(np.isscalar, mask)):
        return np.concatenate([raveled(part, batch) for part in mask], -1)
    if batch and getattr(mask, "dtype", object) == object:
        return np.array([raveled(row) for row in mask])
    return np.reshape(mask, (len(mask), -1)) if batch else np.ravel(mask)
