"""The commands on small inputs, where start-up is most of the wait."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.targets.figures import Figure, Inputs, cost_of
from tests.shared_data import DEMO

ROUNDS = 3


def small_commands(scratch: Path, inputs: Inputs) -> Iterator[Figure]:
    page, workspace = DEMO.parent / "daybook/1.webp", ("-w", scratch / "demo")
    yield Figure("CLI", "run, the demo's 24 pages", cost_of("run", DEMO, *workspace).seconds, "s")
    commands = {
        "--help": ["--help"],
        "inspect, one manifest": ["inspect", DEMO],
        "detect, one page": ["detect", page],
        "embed, one page": ["embed", page, "--out", scratch / "vectors.npy"],
        "census, the demo": ["census", *workspace],
        "rank, the demo": ["rank", "Tides", *workspace],
        "similar, the demo": ["similar", page, *workspace],
        "export xlsx, the demo": ["export", "xlsx", "--out", scratch / "demo.xlsx", *workspace],
    }
    for name, arguments in commands.items():
        seconds = sorted(cost_of(*arguments).seconds for _ in range(ROUNDS))[ROUNDS // 2]
        yield Figure("CLI", name, seconds, "s", at_most=0.3 if name == "--help" else None)
