"""The module takes the very actions that `tapewalk eval` takes."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import recorded
import tapewalk
from gymnasium.spaces import Box
from gymnasium.vector.utils import concatenate, create_empty_array

DATA = Path(__file__).parent.parent / "data"
EPISODES = 4
BRIEFLY = {
    "reinforce": "--updates 3 --batch-episodes 4 --lr 0.03",
    "a2c": "--updates 3 --envs 2 --lr 0.03",
    "ppo": "--updates 1 --envs 2 --rollout 32 --minibatch 32 --lr 1e-5",
    "trpo": "--updates 2 --envs 2 --rollout 32 --minibatch 32",
    "grpo": "--updates 2",
    "q-learning": "--steps 300",
    "sarsa": "--steps 300",
    "dqn": "--steps 200 --learning-starts 150",
    "td3": "--steps 200 --learning-starts 190",
    "sac": "--steps 200 --learning-starts 190",
}


def flags_of(options):
    pairs = [word for name in options for word in ("--env-option", f"{name}={options[name]}")]
    return ["--env", "gym:recorded:Recorded-v0", *pairs]


def train(command, folder, algo, *flags):
    briefly = [*BRIEFLY[algo].split(), "--eval-episodes", 0, "--threads", 1]
    command("train", "--algo", algo, *briefly, *flags, "--out", folder)
    return folder


def assert_same(action, expected):
    np.testing.assert_array_equal(action, expected, strict=True)


def assert_acts_as_eval(command, scratch, path, options, **loading):
    record = scratch / "record"
    flags = [*flags_of(options), "--episodes", EPISODES]
    command("eval", path, *flags, RECORD=str(record))
    episodes = []
    with open(record, "rb") as file:
        while file.peek():
            episodes.append(pickle.load(file))
    episodes = episodes[-2 * EPISODES:-EPISODES]  # Then come those with sampled actions.
    policy, space = tapewalk.load(path, **loading), recorded.make(**options).observation_space
    steps = [(t == 0, *step) for episode in episodes for t, step in enumerate(episode)]
    if options.get("sees") == "bricks":  # In C++, Bricks has divided its bytes by 255 already.
        space = Box(0, 1, space.shape)
        steps = [(start, np.float32(image) / 255, *rest) for start, image, *rest in steps]

    state = None
    for start, observation, mask, expected in steps:
        action, state = policy.predict(observation, state, start, True, mask)
        assert type(action) is type(expected)
        assert_same(action, expected)

    # As a batch, whose rows play the episodes in different orders.
    state, second = None, len(episodes[0])
    for rows in zip(steps, steps[second:] + steps[:second]):
        starts, observations, masks, expected = zip(*rows)
        batch = concatenate(space, observations, create_empty_array(space, 2))
        masks = None if masks[0] is None else list(masks)
        actions, state = policy.predict(batch, state, np.array(starts), True, masks)
        assert_same(actions, np.stack(expected))
    return len({action.tobytes() for *_, action in steps})


@pytest.mark.parametrize(
    "algo, sees, does, more",
    [
        ("reinforce", "vector", "choice", ""),
        ("reinforce", "scalar", "scalar", "--activation relu"),
        ("a2c", "matrix", "matrix", "--normalize-actions"),
        ("a2c", "choices", "switches", ""),
        ("ppo", "far", "doubles", "--normalize-observations"),
        ("reinforce", "switches", "whole", "--normalize-actions"),
        ("ppo", "dict", "choices", "masks --frames 3"),
        ("ppo", "dict_with_mask", "choice", ""),
        ("trpo", "tuple", "choice", "masks"),
        ("grpo", "cell", "choices", "--frames 2"),
        ("q-learning", "cell", "choice", "masks"),
        ("sarsa", "cell", "choice", ""),
        ("dqn", "tuple", "choice", "masks --frames 2"),
        ("td3", "vector", "matrix", ""),
        ("sac", "dict", "matrix", "--frames 2"),
        ("ppo", "dict", "matrix", "--network lstm --frames 2"),
        ("reinforce", "cell", "choice", "masks --network lstm"),
        ("ppo", "image", "matrix", "--frames 4"),
        ("a2c", "image", "matrix", "--network lstm"),
        ("ppo", "image", "matrix", "--network mlp --frames 2"),
        ("dqn", "image_channels_first", "choice", "masks"),
        ("ppo", "grey_image", "matrix", "--frames 2"),
        ("ppo", "tiny_image", "matrix", "--env-option image_layout=chw --frames 2"),
    ],
)
def test_spaces_and_algorithms(command, tmp_path, algo, sees, does, more):
    options = {"sees": sees, "does": does, "masks": "masks" in more}
    flags = [*flags_of(options), *more.removeprefix("masks").split()]
    run = train(command, tmp_path / "run", algo, *flags)
    assert assert_acts_as_eval(command, tmp_path, run, options) > 1


@pytest.mark.parametrize(
    "algo, flags, options",
    [
        ("ppo", "--env CartPole-v1 --frames 2", {"real": "CartPole-v1"}),
        ("sac", "--env Pendulum-v1", {"real": "Pendulum-v1"}),
        ("ppo", "--env FrozenLake-v1 --frames 2", {"real": "FrozenLake-v1"}),
        ("ppo", "--env TMaze --network lstm", {"sees": "cue", "does": "two"}),
        ("ppo", "--env Bricks --frames 2", {"sees": "bricks", "does": "three", "masks": True}),
    ],
)
def test_environments_in_cpp(command, tmp_path, algo, flags, options):
    run = train(command, tmp_path / "run", algo, *flags.split())
    assert assert_acts_as_eval(command, tmp_path, run, options) > 1


@pytest.mark.parametrize(
    "folder, options",
    [
        ("format-1/finished", {"real": "Pendulum-v1"}),
        ("0.2.0/finished", {"real": "Pendulum-v1"}),
        ("0.2.0/python", {"real": "CartPole-v1"}),
        ("0.2.0/lander", {"sees": "lander", "does": "four"}),
    ],
)
def test_files_of_earlier_releases(command, tmp_path, folder, options):
    assert_acts_as_eval(command, tmp_path, DATA / folder, options)


def test_an_earlier_release_keeps_its_raw_images(command, tmp_path):
    options = {"sees": "tiny_image", "does": "wide"}
    path, env = DATA / "0.2.0/images", recorded.make(**options)
    assert assert_acts_as_eval(command, tmp_path, path, options, env=env) > 1


def test_the_spaces_of_a_given_environment_are_used(command, tmp_path):
    run = train(command, tmp_path / "run", "a2c", *flags_of({"sees": "dict", "does": "four"}))
    options = {"sees": "dict_reordered", "does": "choice"}
    assert assert_acts_as_eval(command, tmp_path, run, options, env=recorded.make(**options)) > 1
