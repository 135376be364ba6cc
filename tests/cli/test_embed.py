import numpy as np
import pytest

from tests.writer_sets import cut_out, save, write_page


def test_each_image_gets_its_row_and_a_blank_one_zeros(cli, tmp_path):
    page, lines = write_page("Anna", 0)
    images = [page, np.full_like(page, 250), write_page("Dora", 0)[0], cut_out(page, lines[1].words[3].box)]
    paths = [save(tmp_path / f"{n}.png", image) for n, image in enumerate(images)]
    result = cli("embed", *paths, paths[0], "--out", tmp_path / "vectors")
    anna, blank, dora, word, again = vectors = np.load(tmp_path / "vectors")
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 0, 1, 1, 1], abs=1e-4)
    assert word @ anna > word @ dora
    assert np.array_equal(again, anna)
    assert not blank.any()
    assert result.stderr.splitlines() == [f"{paths[1]}: no ink was found, so its vector is all zeros."]


def test_a_broken_image_is_named_and_costs_no_other_row(cli, tmp_path):
    (tmp_path / "broken.jpg").write_text("not an image")
    good = save(tmp_path / "good.png", write_page("Anna", 0)[0])
    result = cli("embed", tmp_path / "broken.jpg", good, "--out", tmp_path / "v.npy", status=1)
    assert "broken.jpg" in result.stderr
    assert np.load(tmp_path / "v.npy").any(axis=1).tolist() == [False, True]


def test_a_place_that_cannot_take_the_vectors_is_refused_before_the_work(cli, tmp_path):
    image = save(tmp_path / "page.png", write_page("Anna", 0)[0])
    before = image.read_bytes()
    assert "no folder" in cli("embed", image, "--out", tmp_path / "missing" / "v.npy", status=1).stderr
    assert "would overwrite" in cli("embed", "--out", image, image, status=1).stderr
    assert image.read_bytes() == before
