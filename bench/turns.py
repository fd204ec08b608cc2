"""Runs several commands in short turns, so that each has the whole machine and all meet the same drift in its speed."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

TURN = 5.0


def family_of(root: int) -> list[int]:
    """A process and all that it has started, parents first."""
    children: dict[int, list[int]] = {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            parent = int(file.read_text(errors="replace").rpartition(")")[2].split()[1])
            children.setdefault(parent, []).append(int(file.parent.name))
    family = [root]
    for member in family:
        family += children.get(member, [])
    return family


def send(processes: list[int], number: int) -> None:
    for process in processes:
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, number)


class Job:
    """A command that is stopped between its turns. `seconds` is the sum of its turns by the clock."""

    def __init__(self, argv: list[str], env: dict[str, str], folder: Path) -> None:
        self.argv, self.env = argv, env
        self.files = Path(tempfile.mkdtemp(dir=folder))
        self.process: subprocess.Popen[bytes] | None = None
        self.stopped: list[int] = []
        self.seconds = 0.0

    def has_ended(self) -> bool:
        return self.process is not None and self.process.poll() is not None

    def output(self) -> str:
        return (self.files / "output").read_text()

    def take_turn(self, may_pause: Callable[[], bool]) -> None:
        """The turn goes on while `may_pause` is false, before or just after the stop."""
        self.run_for(TURN, may_pause)
        while not self.has_ended():
            time.sleep(0.02)
            if may_pause():
                return
            self.run_for(0, may_pause)

    def run_for(self, seconds: float, may_pause: Callable[[], bool]) -> None:
        began = time.perf_counter()
        process = self.resume()
        while process.poll() is None and (time.perf_counter() < began + seconds or not may_pause()):
            time.sleep(0.02)
        # A process may start another while it is being stopped.
        while process.returncode is None and (
            new := [p for p in family_of(process.pid) if p not in self.stopped]
        ):
            send(new, signal.SIGSTOP)
            self.stopped += new
        self.seconds += time.perf_counter() - began

    def resume(self) -> subprocess.Popen[bytes]:
        if self.process is None:
            with (self.files / "output").open("w") as output, (self.files / "errors").open("w") as errors:
                self.process = subprocess.Popen(
                    self.argv, env=os.environ | self.env, stdout=output, stderr=errors
                )
        send(self.stopped, signal.SIGCONT)
        self.stopped = []
        return self.process

    def end(self) -> None:
        if self.process is not None:
            self.process.terminate()
            self.resume().wait()


def run_in_turns(order: list[Job], may_pause: Callable[[], bool]) -> None:
    """Goes round `order` until all have ended. A job that stands there twice gets two turns in a round."""
    try:
        while not all(job.has_ended() for job in order):
            for job in order:
                if not job.has_ended():
                    job.take_turn(may_pause)
                if job.process is not None and job.process.poll():
                    sys.exit(f"{' '.join(job.argv)} failed:\n{(job.files / 'errors').read_text()[-2000:]}")
    finally:
        for job in order:
            job.end()
