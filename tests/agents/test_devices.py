import numpy as np
import pytest

from plyground.agents.learning import devices
from plyground.agents.models import read_model
from plyground.arena.training import train
from tests.agents.mock_gpu import DEVICE, MockGpu


@pytest.mark.filterwarnings("ignore:.*to a meta parameter")
@pytest.mark.parametrize(
    ("task", "agent", "iterations"),
    [
        ("coin", "reinforce", [1, 2]),
        ("coin", "actor-critic", [1, 2]),
        ("gym:id=CartPole-v1", "reinforce", [1, 2]),
        ("gym:id=CartPole-v1", "actor-critic", [1, 2]),
        ("coin", "alphago:expert=rule", [4]),
        ("connect-four", "alphazero:games=8,precision=float32", [2, 3]),
    ],
)
def test_a_gpu_learns_and_resumes_as_the_processor_does(tmp_path, monkeypatch, task, agent, iterations):
    for count in iterations:
        train(task, agent, tmp_path / "cpu", iterations=count, workers=2, device="cpu")
    monkeypatch.setattr(devices, "resolve_device", lambda name: DEVICE)
    with MockGpu() as gpu:
        for count in iterations:
            train(task, agent, tmp_path / "gpu", iterations=count, workers=2)
    assert gpu.calls > 100
    expected, found = (read_model(tmp_path / name).arrays for name in ("cpu", "gpu"))
    for name, weights in expected.items():
        np.testing.assert_allclose(found[name], weights, atol=1e-3)
