"""A pacer that makes nobody wait, and notes what was asked of it."""


class RecordingPacer:
    def __init__(self):
        self.turns, self.holds = [], []

    def book(self, host, interval):
        self.turns.append(interval)
        return 0, True

    def hold(self, host, seconds):
        self.holds.append(seconds)

    def held_for(self, host):
        return 0
