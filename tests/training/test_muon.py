import pytest
import timm.optim
import torch

from iiifwr.training import muon


def moved(optimiser_of, shape):
    torch.manual_seed(0)
    weight = torch.nn.Parameter(torch.randn(shape))
    start, optimiser = weight.detach().clone(), optimiser_of([weight])
    for _ in range(4):
        weight.grad = torch.randn(shape)
        optimiser.step()
    return weight.detach() - start


@pytest.mark.parametrize("is_fast", [True, False])
@pytest.mark.parametrize("shape", [(16, 8, 3, 3), (40, 12)])
def test_it_moves_weights_as_timms_does(shape, is_fast, monkeypatch):
    monkeypatch.setattr(muon, "has_fast_16_bits", lambda _: is_fast)
    ours = moved(lambda weights: muon.Muon(weights, 0.1, 0.05), shape)
    theirs = moved(lambda weights: timm.optim.Muon(weights, 0.1, 0.05, nesterov=True), shape)
    assert (ours - theirs).norm() < 0.05 * theirs.norm()


@pytest.mark.parametrize(("is_fast", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_it_multiplies_in_bfloat16_only_where_that_is_fast(is_fast, dtype, monkeypatch):
    seen, addmm = set(), torch.addmm
    monkeypatch.setattr(muon, "has_fast_16_bits", lambda _: is_fast)
    monkeypatch.setattr(
        torch, "addmm", lambda first, *rest, **named: seen.add(first.dtype) or addmm(first, *rest, **named)
    )
    moved(lambda weights: muon.Muon(weights, 0.1, 0), (8, 8))
    assert seen == {dtype}
