import shutil
import threading
from dataclasses import replace

import numpy as np
import pytest

from iiifwr import Workspace
from iiifwr.search import codes, index
from iiifwr.search.codes import PRODUCTS, Codes
from iiifwr.search.gallery import Gallery
from iiifwr.search.shards import Rows
from iiifwr.store.packing import unpack_vectors
from iiifwr.store.vectors import SHARD_BITS, Vectors
from tests.search.library import Library, unit


def fill(library, books=12, first=0):
    return [library.notes(f"book {n}", [n % 7] * 50, noise=1.2) for n in range(first, first + books)]


def exact(workspace, vector, condition="1"):
    rows = workspace.db.all(f"SELECT id, vector FROM samples WHERE {condition}")
    order = np.argsort(-unpack_vectors([row["vector"] for row in rows]) @ vector)
    return [rows[n]["id"] for n in order[:10]]


def nearest(workspace, vector):
    return workspace.indexes.hands.gallery().nearest(vector, 10).tolist()


def files(workspace):
    return sorted((workspace.folder / "index").glob("*.codes"))


def test_it_agrees_with_exact_search_across_shards_and_filters(library):
    workspace = library.workspace
    fill(library)
    library.db.execute("UPDATE sqlite_sequence SET seq = ? WHERE name = 'samples'", [(2 << SHARD_BITS) - 280])
    fill(library, 16, first=12)
    workspace.indexes.update()
    whole = workspace.indexes.hands.gallery()
    assert len(files(workspace)) == len(whole.parts) == 3
    for books in (range(1, 29), range(2, 29, 2), [3]):
        among = f"book_id IN ({','.join(map(str, books))})"
        for vector in (library.vector(n % 7) for n in range(30)):
            assert whole.of_books(list(books)).nearest(vector, 10).tolist() == exact(workspace, vector, among)


@pytest.mark.parametrize("shared", [np.zeros(300), np.full(300, 3), np.eye(300)[0] * 60], ids=["none", "even", "one"])
def test_vectors_that_their_codes_cannot_order_are_still_found_in_order(shared):
    rng, count = np.random.default_rng(0), 3000
    packed = unit(rng.normal(size=(count, 300)) + shared).astype(np.float16)
    books = np.arange(count, dtype=np.int32) // 100
    gallery = Gallery.of(Rows(np.arange(count), books, np.zeros(count, np.int8), np.ones(count, np.float32), packed))
    for query in unit(rng.normal(size=(20, 300)) + shared):
        similarities = packed.astype(np.float32) @ query
        order = np.argsort(-similarities)
        assert similarities[gallery.nearest(query, 10)] == pytest.approx(similarities[order[:10]], abs=1e-6)
        found = [similarities[book.rows.ids].max() for book in gallery.nearest_books(query, 5)]
        assert found == pytest.approx(np.sort(similarities.reshape(-1, 100).max(axis=1))[:-6:-1], abs=1e-6)


def test_a_books_nearest_vectors_are_exact_and_only_those_are_read():
    rng, count = np.random.default_rng(0), 4000
    packed = unit(rng.normal(size=(count, 300))).astype(np.float16)
    books = np.arange(count, dtype=np.int32) // 200
    whole = Gallery.of(Rows(np.arange(count), books, np.zeros(count, np.int8), np.ones(count, np.float32), packed))
    read = []
    gallery = replace(whole, packed=lambda ids: read.extend(ids) or whole.packed(ids))
    for query in unit(rng.normal(size=(10, 300))):
        read.clear()
        found = gallery.nearest_books(query, 10)
        for book in found:
            true = packed[book.rows.ids].astype(np.float32)
            nearest = (true @ query).argmax()
            assert len(set(book.rows.ids)) == len(book.vectors) >= book.spread == 50
            assert np.array_equal(book.vectors[nearest], true[nearest])
            assert np.allclose(book.vectors, true, atol=0.002)
        assert len(read) < sum(book.spread for book in found) / 4


def test_the_largest_products_do_not_overflow():
    vectors = unit(np.outer([1, -1], np.ones(512)))
    assert Codes.of(vectors.astype(np.float16)).similarities(vectors[0]) == pytest.approx([1, -1], abs=0.001)


def test_the_packaged_product_is_this_one():
    onnx = pytest.importorskip("onnx", reason="the extra `train` is not installed")
    source = """<ir_version: 8, opset_import: ["": 13]>
    products (uint8[1, size] query, int8[size, count] codes) => (int32[1, count] products) {
        products = MatMulInteger(query, codes)
    }"""
    assert onnx.printer.to_text(onnx.load(PRODUCTS)) == onnx.printer.to_text(onnx.parser.parse_model(source))


def test_a_sample_that_is_deleted_during_a_search_does_not_break_it(library):
    fill(library, 2)
    gallery, vector = library.workspace.indexes.hands.gallery(), library.vector(0)
    before = gallery.rows()
    library.db.execute("DELETE FROM samples WHERE id % 2")
    assert np.allclose(gallery.rows().packed, before.packed, atol=0.002)
    assert [book.size for book in gallery.nearest_books(vector, 2)] == [50, 50]


def test_a_new_process_reads_only_what_the_files_lack(library, monkeypatch):
    books = fill(library)
    library.workspace.indexes.update()
    added = library.notes("late", ["new"] * 3)
    library.db.execute("DELETE FROM samples WHERE id = ?", [books[0][0]])
    read, rows = [], Vectors.rows
    monkeypatch.setattr(Vectors, "rows", lambda *given: read.extend(found := rows(*given)) or found)
    with Workspace(library.workspace.folder) as reader:
        assert reader.indexes.hands.gallery().rows().ids.tolist() == [*np.concatenate(books)[1:], *added]
    assert 3 <= len(read) < 30


def test_it_follows_another_process_adding_and_deleting(library):
    books = fill(library)
    library.workspace.indexes.update()
    with Workspace(library.workspace.folder) as reader:
        vector = library.vector("new", noise=0)
        nearest(reader, vector)
        added = library.notes("late", ["new"] * 3)
        assert set(nearest(reader, vector)[:3]) == set(added)
        library.db.execute("DELETE FROM samples WHERE id = ?", [added[-1]])
        library.workspace.remove(library.workspace.books.find("book 0").key)
        assert set(nearest(reader, vector)[:2]) == set(added[:2])
        assert not set(nearest(reader, library.vector(0))) & {*books[0], added[-1]}


def flip_a_byte(path, _):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)


def from_another_workspace(path, folder):
    with Workspace(folder) as other:
        fill(Library(other, seed=1))
        other.indexes.update()
        path.unlink()
        shutil.copy(files(other)[0], path.parent)


@pytest.mark.parametrize(
    "damage",
    [
        lambda p, _: shutil.rmtree(p.parent),
        lambda p, _: p.write_bytes(b""),
        lambda p, _: p.write_bytes(p.read_bytes()[:-1000]),
        flip_a_byte,
        from_another_workspace,
    ],
)
def test_a_lost_damaged_or_foreign_index_rebuilds_itself(library, tmp_path, damage):
    fill(library)
    library.workspace.indexes.update()
    (path,) = files(library.workspace)
    sound = path.read_bytes()
    damage(path, tmp_path / "other")
    with Workspace(library.workspace.folder) as reader:
        vector = library.vector(3)
        assert nearest(reader, vector) == exact(reader, vector)
    assert [each.read_bytes() for each in files(reader)] == [sound]


@pytest.mark.parametrize("deleted", [0, 78])
def test_an_index_that_is_ahead_of_its_record_hides_no_sample(library, tmp_path, deleted):
    """As when someone puts back an older copy of the record by hand, and perhaps works on in it."""
    fill(library, 4)
    library.db.execute("VACUUM INTO ?", [str(tmp_path / "iiifwr.sqlite")])
    library.db.execute("DELETE FROM samples WHERE id = 77")
    library.workspace.indexes.update()
    shutil.copytree(library.workspace.folder / "index", tmp_path / "index")
    with Workspace(tmp_path) as older:
        older.db.execute("DELETE FROM samples WHERE id = ?", [deleted])
        assert older.indexes.hands.gallery().rows().ids.tolist() == [n for n in range(1, 201) if n != deleted]


def test_an_index_that_cannot_be_written_is_reported_once_and_done_without(library, caplog):
    workspace, vector = library.workspace, library.vector(1)
    fill(library, 2)
    (workspace.folder / "index").touch()
    workspace.indexes.update()
    assert nearest(workspace, vector) == exact(workspace, vector)
    assert caplog.text.count("slower to start") == 1


def test_the_files_of_version_0_1_0_are_removed(library):
    fill(library, 1)
    (old := library.workspace.folder / "index/1-50-50-00000000.hnsw").parent.mkdir()
    old.touch()
    library.workspace.indexes.update()
    assert (old.exists(), len(files(library.workspace))) == (False, 1)


def test_other_files_in_its_folder_are_left_alone(library, caplog):
    fill(library, 1)
    (library.workspace.folder / "index/names").mkdir(parents=True)
    (cards := library.workspace.folder / "index/cards.csv").touch()
    library.workspace.indexes.update()
    assert (cards.exists(), caplog.text) == (True, "")


def test_another_models_vectors_are_never_compared(library):
    workspace = library.workspace
    fill(library, 2)
    workspace.indexes.update()
    old = files(workspace)[0].read_bytes()
    assert len(nearest(workspace, library.vector(0))) == 10
    library.new_model("second")
    new = library.notes("again", [0, 1])
    workspace.indexes.update()
    assert nearest(workspace, library.vector(0)) == new
    assert [len(path.read_bytes()) < len(old) / 10 for path in files(workspace)] == [True]


def test_nothing_is_rewritten_when_nothing_is_new_and_deleted_samples_leave_the_file_and_memory(library):
    workspace = library.workspace
    fill(library)
    workspace.indexes.update()
    (path,) = files(workspace)
    before = path.stat()
    workspace.indexes.update()
    assert path.stat() == before
    workspace.indexes.warm()
    library.db.execute("DELETE FROM samples WHERE id % 4")
    assert [len(shard.columns) for shard, _ in workspace.indexes.hands.gallery().parts] == [150]
    workspace.indexes.update()
    assert files(workspace)[0].stat().st_size < before.st_size / 3


def test_searches_are_whole_while_a_run_adds(library, monkeypatch):
    monkeypatch.setattr(index, "MOST_UNFILED", 0)
    monkeypatch.setattr(codes, "_LEAST_WIDTH", 120)
    fill(library, 4)
    vector, done, lengths = library.vector(1), threading.Event(), []

    def search(reader):
        while not done.wait(0.005):
            lengths.append(len(set(nearest(reader, vector))))

    with Workspace(library.workspace.folder) as reader:
        threads = [threading.Thread(target=search, args=[reader]) for _ in range(3)]
        for thread in threads:
            thread.start()
        for n in range(4, 16):
            fill(library, 1, first=n)
            library.workspace.indexes.update()
        done.set()
        for thread in threads:
            thread.join()
        assert set(lengths) == {10}
        assert nearest(reader, vector) == exact(reader, vector)
        library.db.execute("DELETE FROM samples WHERE id % 3")
        assert nearest(reader, vector) == exact(reader, vector)
