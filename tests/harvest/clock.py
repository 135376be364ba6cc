from iiifwr.harvest.host import Clock


class FakeClock(Clock):
    """Waiting takes no time."""

    def __init__(self):
        self.time = 1000.0

    def now(self):
        return self.time

    def wait(self, seconds, stop):
        self.time += max(seconds, 1e-6)
