"""Search in a generated workspace of a million pages and vectors: time, memory, and the index's recall."""

import argparse
import multiprocessing
import resource
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.search.generated import VOCABULARY, generate, word
from benchmarks.search.libraries import ROOT
from iiifwr import Workspace
from iiifwr.search.records import Query, Scope
from iiifwr.search.scopes import gallery_for
from iiifwr.search.shards import widen

SEARCHES, RECALL_QUERIES = 100, 30
SCOPES = {
    "other books": Scope(),
    "published": Scope(published_only=True),
    "one collection": Scope(collection="Collection 1"),
}


def build(folder: Path, pages: int) -> None:
    generate(folder, pages)
    with Workspace(folder) as workspace:
        timed("indexing it all", lambda _: workspace.search.update_index(), 1)
    print(f"peak memory of that: {peak_gigabytes():.2f} GB")


def timed(name: str, action: Callable[[int], object], times: int = SEARCHES) -> None:
    clock, processor = [], []
    for n in range(times):
        started = time.perf_counter(), time.process_time()
        action(n)
        clock.append(1000 * (time.perf_counter() - started[0]))
        processor.append(1000 * (time.process_time() - started[1]))
    spread = f"median {np.median(clock):,.0f} ms, 95% under " if times > 1 else ""
    print(
        f"{name}: {spread}{np.percentile(clock, 95):,.0f} ms ({np.percentile(processor, 95):,.0f} ms of CPU)",
        flush=True,
    )


def peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def recall(workspace: Workspace, scope: Scope, samples: list[int]) -> float:
    shares = []
    for sample in samples:
        query = widen(workspace.search.index.gallery().where(lambda rows, n=sample: rows.among([n])).rows().packed)[0]
        gallery = gallery_for(workspace, scope, [workspace.search.specimen(sample).page.book])
        parts = [(shard.rows.ids, shard.exact(query, np.flatnonzero(allowed))) for shard, allowed in gallery.parts]
        ids = np.concatenate([ids[found.rows] for ids, found in parts])
        best = ids[np.argsort(-np.concatenate([found.similarities for _, found in parts]))[:10]]
        shares.append(np.isin(gallery.nearest(query, 10), best).mean())
    return float(np.mean(shares))


def measure(workspace: Workspace) -> None:
    rng, search, text = np.random.default_rng(1), workspace.search, workspace.text
    timed("ready", lambda _: search.warm(), 1)
    books = workspace.books.all(published_only=True)
    keys = [books[n].key for n in rng.integers(len(books), size=SEARCHES)]
    samples = [search.specimens(workspace.books.pages(workspace.books.get(key))[0].id)[0].sample for key in keys]
    for name, scope in SCOPES.items():
        timed(f"by one sample, {name}", lambda n, scope=scope: search.find(Query(samples=[samples[n]]), scope))
    timed("by a whole book", lambda n: search.find(Query(books=[keys[n]])))
    words = [word(int(rank)) for rank in VOCABULARY ** rng.random(2 * SEARCHES)]
    timed("text, one word", lambda n: text.find(words[n]))
    timed("text, two words, published", lambda n: text.find(f"{words[n]} {words[-n]}", published_only=True))
    timed("text, on every page", lambda _: text.find("handwriting"))
    timed("text, on every page of one book", lambda n: text.find("handwriting", book=keys[n]))
    timed("one book's hands", lambda n: workspace.hands.suggest(keys[n]), 20)
    timed("shared hands, the first time", lambda _: workspace.hands.suggest(), 1)
    timed("shared hands, again", lambda n: workspace.hands.suggest(offset=20 * n), 10)
    timed("updating the index with nothing new", lambda _: search.update_index(), 10)
    print(f"peak memory: {peak_gigabytes():.2f} GB")
    for name, scope in SCOPES.items():
        print(f"recall@10, {name}: {recall(workspace, scope, samples[:RECALL_QUERIES]):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=1_000_000)
    parser.add_argument("--cache", type=Path, default=ROOT / "build/search")
    options = parser.parse_args()
    folder = options.cache / f"generated-{options.pages}"
    if not folder.exists():
        builder = multiprocessing.Process(target=build, args=(folder, options.pages))  # its memory is counted apart
        builder.start()
        builder.join()
    with Workspace(folder) as workspace:
        measure(workspace)


if __name__ == "__main__":
    main()
