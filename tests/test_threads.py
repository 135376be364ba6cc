import platform
import subprocess
import sys

import pytest

TAKING_TURNS = """
import re, sys, threading
from iiifwr.threads import one_heap

def resident():
    return int(re.search(r"VmRSS:\\s+(\\d+)", open("/proc/self/status").read())[1]) // 1024

def work():
    blocks = [b"x" * 50_000 * size for size in [1] * 200]
    kept.append(blocks.pop())
    del blocks
    done.release()
    threading.Event().wait()

if sys.argv[1] == "one":
    one_heap()
kept, done, before = [], threading.Semaphore(0), resident()
for _ in range(6):
    threading.Thread(target=work, daemon=True).start()
    done.acquire()
print(resident() - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Only glibc keeps a heap for each thread.")
def test_threads_that_take_turns_use_the_same_memory():
    many, one = (int(subprocess.check_output([sys.executable, "-c", TAKING_TURNS, heaps])) for heaps in ("many", "one"))
    assert one < many / 3
