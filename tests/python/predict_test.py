"""Known answers, from files that are written here as docs/formats.md describes them."""

import json
import re
import subprocess
import sys
from importlib.metadata import files, requires
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import tapewalk
from safetensors.numpy import save_file

ROOT = Path(__file__).parent.parent.parent


def box(*shape, **more):
    return {"kind": "Box", "dtype": "float32", "shape": shape, **more}


def discrete(count, **more):
    return {"kind": "Discrete", "dtype": "int64", "shape": [], "counts": [count], **more}


@pytest.fixture
def stored(tmp_path):
    def store(sees, does, tensors, **metadata):
        parts = sees if isinstance(sees, list) else [sees]
        layout = json.dumps({"observations": parts, "actions": does})
        usual = {"format_version": "1", "env": "Mine", "activation": "tanh", "layout": layout}
        metadata = {name: text for name, text in {**usual, **metadata}.items() if text}
        tensors = {name: np.array(numbers, np.float32) for name, numbers in tensors.items()}
        save_file(tensors, tmp_path / "policy.safetensors", metadata)
        return tmp_path / "policy.safetensors"

    return store


def linear(weight, bias=None):
    return {"0.weight": weight, "0.bias": np.zeros(len(weight)) if bias is None else bias}


def showing(size):
    """The actions and tensors of a policy whose action is its network's input."""
    unlimited = box(size, low=[-1e300] * size, high=[1e300] * size)
    return unlimited, {**linear(np.eye(size)), "log_std": np.zeros(size)}


def assert_near(actual, expected):
    assert actual.dtype == np.float32 and actual.shape == np.shape(expected)
    np.testing.assert_allclose(actual, expected, atol=2e-6)


def test_sac_normalizes_squashes_and_rescales(stored):
    tensors = {**linear([[1], [0]]), "standardize.mean": [10], "standardize.scale": [1 / 4]}
    path = stored(box(1), box(1, low=[2], high=[10]), tensors, **{"setting.algo": "sac"})
    policy = tapewalk.load(path)
    action, state = policy.predict([12], deterministic=True)
    assert_near(action, [7.848469])
    assert state is None
    assert_near(policy.predict([[12], [2]], deterministic=True)[0], [[7.848469], [2.143890]])
    assert policy.predict(np.zeros((0, 1)))[0].shape == (0, 1)


def test_frames_travel_in_the_state(stored):
    policy = tapewalk.load(stored(box(1), *showing(3), frames="3"))
    action, first = policy.predict([[1], [5]], deterministic=True)
    assert_near(action, [[1, 1, 1], [5, 5, 5]])
    action, state = policy.predict([[2], [6]], first, deterministic=True)
    assert_near(action, [[1, 1, 2], [5, 5, 6]])
    assert_near(policy.predict([[3], [7]], state, [False, True], True)[0], [[1, 2, 3], [7, 7, 7]])
    assert_near(policy.predict([[4], [8]], first, False, True)[0], [[1, 1, 4], [5, 5, 8]])
    with pytest.raises(ValueError, match=r"one array \(1, 3\)"):
        policy.predict([1], state)
    with pytest.raises(ValueError, match="3 flags, for 2 observations"):
        policy.predict([[1], [2]], state, [True] * 3)


def test_memory_is_cleared_at_the_start_of_that_row_alone(stored):
    weights = {f"0.weight_{name}": np.ones((4, 1)) for name in ("ih", "hh")}
    biases = {f"0.bias_{name}": np.zeros(4) for name in ("ih", "hh")}
    tensors = {**weights, **biases, "1.weight": [[1]], "1.bias": [0], "log_std": [0]}
    settings = {"activation": "custom", "setting.network": "lstm", "setting.hidden": "1"}
    policy, state = tapewalk.load(stored(box(1), showing(1)[0], tensors, **settings)), None
    for starts, expected in [
        ([True, True], [[0.369606], [0.369606]]),
        ([False, False], [[0.650535], [0.650535]]),
        ([True, False], [[0.369606], [0.788766]]),
    ]:
        action, state = policy.predict([[1], [1]], state, starts, deterministic=True)
        assert_near(action, expected)


def test_a_byte_image_gets_its_channels_first_and_runs_from_0_to_1(stored):
    policy = tapewalk.load(stored(box(1, 2, 3, dtype="uint8", is_bytes=True), *showing(6)))
    image = np.uint8([[[255, 0, 51], [102, 204, 0]]])
    assert_near(policy.predict(image, deterministic=True)[0], [1, 0.4, 0, 0.8, 0.2, 0])
    with pytest.raises(ValueError, match="give the image as bytes"):
        policy.predict(image / 255)


def test_an_image_of_an_environment_in_cpp_is_scaled_already(stored):
    actions, tensors = showing(1)
    tensors = {"log_std": [0], "0.weight": np.ones((16, 1, 3, 3)), "0.bias": np.zeros(16)}
    tensors.update({"3.weight": np.ones((1, 16)), "3.bias": [0]})
    settings = {"activation": "custom", "setting.network": "cnn", "setting.hidden": "none"}
    policy = tapewalk.load(stored(box(1, 3, 3, is_bytes=True), actions, tensors, **settings))
    assert_near(policy.predict(np.eye(3)[None], deterministic=True)[0], [48])


def test_sampling_follows_the_policy_its_mask_and_its_seed(stored):
    path = stored(box(1), discrete(3), linear(np.zeros((3, 1)), np.log([1, 3, 4])))
    rows, masks = np.zeros((4000, 1)), np.tile([True, True, False], (4000, 1))
    actions = tapewalk.load(path, seed=0).predict(rows, action_masks=masks)[0]
    assert np.bincount(actions) / 4000 == pytest.approx([0.25, 0.75], abs=0.03)
    assert (tapewalk.load(path, seed=0).predict(rows, action_masks=masks)[0] == actions).all()
    assert (tapewalk.load(path).predict(rows)[0] != tapewalk.load(path).predict(rows)[0]).any()


def test_sampled_numbers_stay_within_their_limits(stored):
    path = stored(box(1), box(1, low=[-0.1], high=[0.1]), {**linear([[0]]), "log_std": [0]})
    actions = tapewalk.load(path, seed=0).predict(np.zeros((100, 1)))[0].astype(float)
    assert -0.1 <= actions.min() < -0.099 and 0.099 < actions.max() <= 0.1


def test_arrays_may_have_any_order_and_dtype(stored):
    policy = tapewalk.load(stored(box(2), *showing(2)))
    rows = np.arange(12).reshape(3, 4)[::-1, ::2]
    for given in (rows, np.asfortranarray(rows, float), rows.astype(">f2"), rows.tolist()):
        assert_near(policy.predict(given, deterministic=True)[0], rows)


def test_masks_of_several_choices_come_by_row_or_by_choice(stored):
    choices = {"kind": "MultiDiscrete", "dtype": "int64", "shape": [2], "counts": [2, 2]}
    policy = tapewalk.load(stored(box(1), choices, linear(np.zeros((4, 1)))))
    rows = np.array([[0, 1, 0, 1], [1, 0, 1, 0]])
    for masks in (rows, rows.tolist(), (rows[:, :2], rows[:, 2:])):
        assert policy.predict([[0], [0]], action_masks=masks)[0].tolist() == [[1, 1], [0, 0]]


@pytest.mark.parametrize(
    "observation, masks, message",
    [
        ({"x": [1, 2, 3], "n": 1}, None, r"observation\['x'\] is not in .* the shape \(3,\)"),
        ({"x": [1, 2]}, None, r"observation\['n'\]"),
        ({"x": [1, 2], "n": 3}, None, "3 is no option"),
        ({"x": [[1, 2]] * 3, "n": [1, 1]}, None, "it has the shape"),
        ({"x": [1, np.nan], "n": 1}, None, "has a nan"),
        (({"x": [1, 2], "n": 1}, {}), None, "is not in"),  # All that reset() gives.
        ({"x": [1, 2], "n": 1}, [1, 1, 1], "calls for 2 flags"),
        ({"x": [[1, 2]] * 2, "n": [1, 1]}, [1, 0], "2 flags in each row"),
        ({"x": [1, 2], "n": 1}, [0, 0], "no legal action"),
    ],
)
def test_bad_input_is_refused(stored, observation, masks, message):
    parts = [box(2, path=["x"]), discrete(3, path=["n"])]
    policy = tapewalk.load(stored(parts, discrete(2), linear(np.eye(2, 5))))
    with pytest.raises(ValueError, match=message):
        policy.predict(observation, action_masks=masks)
    assert policy.predict({"n": 0, "x": [1, 2]}, deterministic=True) == (1, None)


@pytest.mark.parametrize(
    "metadata, message",
    [
        ({"activation": "custom"}, "load it with the program that trained it"),
        ({"setting.distribution": "beta"}, "load it with the program that trained it"),
        ({"format_version": "2"}, "format version 2"),
        ({"layout": '{"observations": 3}'}, "layout is damaged"),
        ({"env": None}, "no policy that Tapewalk saved"),
        ({"layout": None}, r"load\(path, env\)"),
        ({"layout": None, "env": "gym:this:Mine-v0"}, r"load\(path, env\)"),
    ],
)
def test_a_file_that_cannot_act_is_refused(stored, metadata, message):
    with pytest.raises(ValueError, match=message):
        tapewalk.load(stored(box(2), discrete(2), linear(np.eye(2)), **metadata))
    assert "this" not in sys.modules


def test_what_is_no_whole_policy_is_refused(cartpole, tmp_path):
    with pytest.raises(FileNotFoundError):
        tapewalk.load(tmp_path / "nothing")
    with pytest.raises(ValueError, match="policy.safetensors"):
        tapewalk.load(tmp_path)
    with pytest.raises(ValueError, match="it is a checkpoint"):
        tapewalk.load(cartpole / "runs/mine/checkpoint.safetensors")
    with pytest.raises(ValueError, match="was made for CartPole-v1"):
        tapewalk.load(cartpole / "runs/mine", gymnasium.make("Acrobot-v1"))
    (tmp_path / "cut").write_bytes((cartpole / "runs/mine/policy.safetensors").read_bytes()[:-1])
    with pytest.raises(ValueError, match="cut off"):
        tapewalk.load(tmp_path / "cut")


def test_the_programs_of_the_docs_run(cartpole, monkeypatch, capsys):
    monkeypatch.chdir(cartpole)
    names = {}
    for program in re.findall("```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S):
        exec(program, names)
    alone, in_stable_baselines, in_pytorch = map(float, capsys.readouterr().out.split())
    assert min(alone, in_stable_baselines) > 200  # At random, it is about 22.
    assert in_pytorch == names["policy"].predict(names["observation"], deterministic=True)[0]


def test_it_needs_only_numpy_and_its_own_folder(cartpole, tmp_path):
    assert [re.match(r"\w+", each)[0] for each in requires("tapewalk")] == ["numpy"]
    assert {"py.typed", "_core.pyi"} <= {file.name for file in files("tapewalk")}
    for module in (np, tapewalk):
        (tmp_path / module.__name__).symlink_to(Path(module.__file__).parent)
    program = f"""
import tapewalk
print(tapewalk.load({str(cartpole / "runs/mine")!r}).predict([0, 0, 0.2, 2], deterministic=True)[0])
print(open("/proc/self/maps").read())"""
    printed = subprocess.check_output([sys.executable, "-SEc", program], cwd=tmp_path, text=True)
    assert printed.startswith("1\n")
    for library in re.findall(r"/\S*lib(?:fmt|hwy|tbb|box2d)\S*", printed):
        assert Path(library).parent == Path(tapewalk.__file__).resolve().parent
