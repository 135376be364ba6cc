"""Sets of pages whose writers are known."""

from iiifwr.corpus.writers.records import Scan, WriterPage
from iiifwr.corpus.writers.sources import read_writers

__all__ = ["Scan", "WriterPage", "read_writers"]
