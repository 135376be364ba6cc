import pytest
import torch

from iiifwr.errors import IiifwrError
from iiifwr.training import loop
from iiifwr.training.muon import Muon

STEPS = 200


def fitted(checkpoint, seed=0, stop_at=None, scale=1, steps=STEPS):
    torch.manual_seed(0)
    model = torch.nn.Linear(3, 2)

    def loss_of(progress):
        if progress.step == stop_at:
            raise KeyboardInterrupt
        given = torch.randn(16, 3)
        return scale * (model(given) - given[:, :2]).square().mean()

    optimisers = [Muon([model.weight], 0.1, 0), torch.optim.Adam([model.bias], 0.05)]
    loop.train(model, optimisers, loss_of, loop.Plan(steps=steps, seed=seed, device="cpu"), checkpoint)
    return model.weight.detach()


def test_training_reaches_the_answer_and_the_seed_decides_the_way(tmp_path):
    weights = fitted(tmp_path / "checkpoint.pt")
    assert torch.allclose(weights, torch.eye(2, 3), atol=0.03)
    assert torch.equal(weights, fitted(tmp_path / "again.pt"))
    assert not torch.equal(weights, fitted(tmp_path / "other.pt", seed=1))


def test_an_interrupted_run_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    checkpoint = tmp_path / "checkpoint.pt"
    unbroken = fitted(tmp_path / "unbroken.pt")
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", -1)
    with pytest.raises(KeyboardInterrupt):
        fitted(checkpoint, stop_at=20)
    assert torch.equal(fitted(checkpoint, stop_at=19), unbroken)


def test_a_finished_run_is_not_repeated_until_its_checkpoint_is_removed(tmp_path):
    checkpoint = tmp_path / "net.checkpoint"
    weights, drawn_next = fitted(checkpoint), torch.rand(1)
    assert torch.equal(fitted(checkpoint, scale=float("nan")), weights)
    assert torch.rand(1) == drawn_next
    loop.remove_checkpoints(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_longer_plan_goes_on_from_a_finished_run(tmp_path):
    checkpoint = tmp_path / "net.checkpoint"
    assert not torch.allclose(fitted(checkpoint, steps=2), torch.eye(2, 3), atol=0.1)
    assert torch.allclose(fitted(checkpoint, stop_at=1), torch.eye(2, 3), atol=0.03)


def test_a_damaged_checkpoint_is_named(tmp_path):
    (tmp_path / "checkpoint.pt").write_text("notes")
    with pytest.raises(IiifwrError, match="Delete it"):
        fitted(tmp_path / "checkpoint.pt")


def test_divergence_is_an_error(tmp_path):
    with pytest.raises(IiifwrError, match="diverged"):
        fitted(tmp_path / "checkpoint.pt", scale=float("nan"))
