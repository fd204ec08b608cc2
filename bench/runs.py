"""What the benchmarks share: timed runs of cuship, and of the same CMake build without it."""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Document = dict[str, Any]

DEFAULT_CUSHIP = str(Path(__file__).resolve().parent.parent / "build/cuship")


@dataclass
class Cost:
    wall: float = 0
    cpu: float = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.wall + other.wall, self.cpu + other.cpu)


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(argv: list[str], env: dict[str, str] | None = None) -> tuple[Cost, str]:
    start, cpu = time.perf_counter(), children_cpu()
    result = subprocess.run(argv, env=os.environ | (env or {}), capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{' '.join(argv)} failed:\n{result.stdout[-2000:]}{result.stderr[-2000:]}")
    return Cost(time.perf_counter() - start, children_cpu() - cpu), result.stdout


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float
    resident: int
    output: str


def run_once(argv: list[str]) -> Run:
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        child = subprocess.Popen(argv, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        if status != 0:
            sys.exit(f"failed: {argv}")
        output.seek(0)
        return Run(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, output.read())


def variant_in(output: str) -> Document:
    """The one variant of what a command printed with `--json`."""
    variant: Document = json.loads(output)["variants"][0]
    return variant


class Targets:
    missed = False

    def report(self, what: str, detail: str, value: float, limit: float, at_most: bool) -> None:
        met = value <= limit if at_most else value >= limit
        self.missed |= not met
        target = f"{'at most' if at_most else 'at least'} {limit:g}"
        print(f"{what}: {value:.3f} ({detail}); target {target}: {'met' if met else 'MISSED'}", flush=True)

    def report_ratio(self, what: str, first: float, second: float, limit: float, at_most: bool) -> None:
        self.report(what, f"{first:.1f} s, {second:.1f} s", first / second, limit, at_most)


@dataclass
class Bench(Targets):
    program: str
    matrix: str
    variant: str
    work: Path
    env: dict[str, str] = field(default_factory=dict)

    def argv(self, command: str, *more: str) -> list[str]:
        return [self.program, command, self.variant, "-m", self.matrix, "--json", *more]

    def build_argv(self, *more: str) -> list[str]:
        return self.argv("build", "--out", str(self.work / "out"), *more)

    def env_with(self, cache: str) -> dict[str, str]:
        return self.env | {"CUSHIP_CACHE_DIR": str(self.work / cache)}

    def run(self, argv: list[str], cache: str) -> tuple[Cost, Document]:
        cost, output = timed(argv, self.env_with(cache))
        return cost, variant_in(output)

    def cuship(self, command: str, cache: str, *more: str) -> tuple[Cost, Document]:
        return self.run(self.argv(command, *more), cache)

    def build(self, cache: str, *more: str) -> tuple[Cost, Document]:
        return self.run(self.build_argv(*more), cache)

    def by_hand(self) -> Cost:
        """The planned configure and compile in an empty folder, on all cores, without cuship."""
        return sum(self.steps_by_hand(), Cost())

    def steps_by_hand(self, *options: str) -> tuple[Cost, Cost]:
        """The same two steps apart, with more options for CMake."""
        plan = self.cuship("plan", "unused")[1]
        steps = {step["name"]: step["argv"] for step in plan["steps"]}
        ours = ("-DCUSHIP_", "-DCMAKE_PROJECT_INCLUDE=")
        configure = [word for word in steps["configure"] if not word.startswith(ours)]
        ninja = steps["compile"]
        folder = self.work / "by-hand"
        shutil.rmtree(folder, ignore_errors=True)
        configure[configure.index("-B") + 1] = ninja[ninja.index("-C") + 1] = str(folder)
        ninja[ninja.index("-j") + 1] = str(len(os.sched_getaffinity(0)))
        env = self.env | {"CCACHE_DISABLE": "1"}
        return timed([*configure, *options], env)[0], timed(ninja, env)[0]
