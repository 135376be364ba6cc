from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file
from safetensors.torch import load_file
from sklearn.decomposition import PCA

from iiifwr.analyse.hands import load_system
from iiifwr.errors import IiifwrError
from iiifwr.plugin import ModelChoice, Offer, model_file
from iiifwr.plugin.hands import Features
from iiifwr.plugin.pooling import power_norm, unit, whiten
from iiifwr.plugin.registry import Plugins
from iiifwr.training import loop
from iiifwr.training.hands import vocabulary
from iiifwr.training.hands.systems import train_hands
from iiifwr.training.loop import Plan
from iiifwr_hands.training import stages
from iiifwr_hands.training.netvlad import NetVladLayer
from iiifwr_paper.contour import contour_points, patches
from iiifwr_paper.resnet20 import PACKAGED
from iiifwr_paper.training.network import ResNet20Network, TorchExtractor
from iiifwr_paper.training.resnet20 import WEIGHTS
from tests.writer_sets import STYLES, write_page, writer_page

PAGES = [writer_page(writer, seed) for writer in STYLES for seed in range(2)]
PLAN = Plan(steps=3, device="cpu")


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(vocabulary, "_WHITENED_POINTS", 24)
    monkeypatch.setattr(vocabulary, "CLUSTERS", 8)
    monkeypatch.setitem(stages._BATCH, "cpu", (3, 8))


@pytest.mark.parametrize("name", ["sift-vlad", "sift-netvlad", "conv-vlad", "resnet20-vlad"])
def test_any_extractor_trains_with_either_encoder(tmp_path, name):
    system = train_hands(Plugins(), name, PAGES, tmp_path, PLAN)
    assert system.model == load_system(Plugins(), name, ModelChoice(tmp_path)).model
    ink = np.uint8(write_page("Anna", 5)[0][..., 0] < 128) * 255
    vector = system.encoder.finish(system.encoder.pool(system.extractor.extract(ink, 0.01))[None])
    assert np.linalg.norm(vector) == pytest.approx(1)
    card = (tmp_path / "MODEL_CARD.md").read_text()
    assert f"| model | {system.model} |" in card
    assert "| writers | 4 |" in card
    assert len({file.stat().st_mode for file in tmp_path.iterdir()}) == 1  # a server's account may read them all
    with pytest.raises(IiifwrError, match="already holds a finished model"):
        train_hands(Plugins(), name, PAGES, tmp_path, PLAN)


def test_an_interrupted_training_ends_as_an_unbroken_one_does(tmp_path, monkeypatch):
    def train(folder, pages=PAGES, steps=4, **changes):
        plan = Plan(steps=steps, device="cpu", **changes)
        return train_hands(Plugins(), "resnet20-netvlad", pages, tmp_path / folder, plan, from_scratch=True)

    def interrupt(*_):
        raise KeyboardInterrupt

    unbroken = train("unbroken").model
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", -1)
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_REPORTS", -1)
    with pytest.raises(KeyboardInterrupt):
        train("broken", report=interrupt)
    rescanned = [replace(PAGES[0], load=PAGES[1].load), *PAGES[1:]]
    for differing, change in {"seed": {"seed": 1}, "length": {"steps": 5}, "pages": {"pages": rescanned}}.items():
        with pytest.raises(IiifwrError, match=rf"differs in its {differing}\."):
            train("broken", **change)

    steps = []
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(vocabulary, "fit_whitening", interrupt)
        train("broken", report=lambda progress: steps.append(progress.step))
    assert train("broken", report=lambda progress: steps.append(progress.step)).model == unbroken
    assert steps == [2, 3, 4, 1]  # the rest of the network's own stage, and the joint one
    assert not list((tmp_path / "broken").glob("*.checkpoint"))


def test_the_exported_network_and_layer_compute_what_was_trained(tmp_path):
    torch.manual_seed(0)
    network, layer = ResNet20Network(), NetVladLayer(torch.randn(5, 64) / 8)
    network.load_state_dict(load_file(PACKAGED / WEIGHTS))
    other = np.uint8(write_page("Bruno", 1)[0][..., 0] < 128)
    examples = torch.from_numpy(patches(other, contour_points(other, 256)))[:, None].float()
    network.export(tmp_path / "resnet20.onnx", examples)
    whitening = {"mean": np.zeros(320, np.float32), "axes": np.ones((320, 1), np.float32)}
    save_file(layer.for_encoder() | whitening, tmp_path / "netvlad.safetensors")
    system = load_system(Plugins(), "resnet20-netvlad", ModelChoice(tmp_path))

    ink = np.uint8(write_page("Anna", 0)[0][..., 0] < 128) * 255
    features = system.extractor.extract(ink, 0.01)
    cut = torch.from_numpy(patches(ink // 255, np.intp(features.points)))[:, None].float()
    exact = network.eval()(cut).detach().numpy()
    np.testing.assert_allclose(TorchExtractor(network).extract(ink, 0.01).vectors, exact, atol=1e-4)
    assert (features.vectors * exact).sum(1).mean() > 0.98  # as near as 8 bits come
    trained = layer(torch.from_numpy(features.vectors)).detach()
    np.testing.assert_allclose(system.encoder.pool(features), trained, atol=1e-3)
    assert np.linalg.norm(system.encoder.pool(Features(features.points[:1], features.vectors[:1]))) == pytest.approx(1)


def test_the_network_spreads_its_features_over_many_dimensions():
    torch.manual_seed(0)
    crowded = torch.randn(2000, 64) * torch.logspace(0, -1.3, 64) ** 0.7
    spread = torch.linalg.eigvalsh(ResNet20Network().decorrelate(crowded + 5).T.cov())
    assert crowded.var(0).min() / crowded.var(0).max() < 0.02
    assert spread.min() / spread.max() > 0.15


def test_the_whitening_is_that_of_scikit_learn():
    sums = np.float32(np.random.default_rng(0).normal(size=(40, 25)) * np.arange(1, 26))
    fitted = vocabulary.fit_whitening(sums, seed=0)
    ours = whiten(sums, fitted["mean"], fitted["axes"])
    theirs = unit(PCA(20, whiten=True).fit_transform(power_norm(sums)))
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=2e-3)


def test_too_few_lines_and_foreign_folders_are_refused(tmp_path):
    with pytest.raises(IiifwrError, match="needs 8 lines"):
        train_hands(Plugins(), "sift-vlad", PAGES[1:3], tmp_path / "model", PLAN)
    with pytest.raises(IiifwrError, match="already holds other files"):
        train_hands(Plugins(), "sift-vlad", PAGES, tmp_path, PLAN)


class Scaled:
    """An outsider's extractor, whose one weight is in a text file. It has none until it is trained."""

    period = 15.0

    def __init__(self, choice):
        self.model = model_file(choice.path, "scale.txt").read_text()

    def extract(self, ink, lines=1):
        points = np.float32(np.argwhere(ink)[::50, ::-1])
        return Features(points, np.sin(points * float(self.model)))


def test_an_outsiders_extractor_is_trained_once_though_the_encoder_is_interrupted(tmp_path, monkeypatch):
    plugins, calls = Plugins(), []

    def train_scale(training):
        calls.append(training.encoder)
        (training.folder / "scale.txt").write_text(str(len(set(training.lines()[1]))))
        training.facts["tuned by"] = "counting"
        return training.folder

    plugins.extractors["my-own"] = Offer("my-own", "", Scaled, train_scale)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(vocabulary, "fit_whitening", lambda *_: 1 / 0)
        train_hands(plugins, "my-own-vlad", PAGES, tmp_path, PLAN, from_scratch=True)
    system = train_hands(plugins, "my-own-vlad", PAGES, tmp_path, PLAN, from_scratch=True)
    assert (system.extractor.model, calls) == ("4", ["vlad"])
    assert "| tuned by | counting |" in (tmp_path / "MODEL_CARD.md").read_text()


def test_a_system_that_cannot_be_trained_or_told_apart_is_refused(tmp_path):
    plugins = Plugins()
    plugins.encoders["plain-vlad"] = Offer("plain-vlad", "", print)
    with pytest.raises(IiifwrError, match="Neither sift nor plain-vlad"):
        train_hands(plugins, "sift-plain-vlad", PAGES, tmp_path, PLAN)
    plugins.extractors["sift-plain"] = Offer("sift-plain", "", print)
    with pytest.raises(IiifwrError, match="sift with plain-vlad or sift-plain with vlad"):
        train_hands(plugins, "sift-plain-vlad", PAGES, tmp_path, PLAN)
