#!/usr/bin/env python3
"""Times `cuship build` of one CMake variant against plain cmake + ninja, warm against cold, and in shards."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Document = dict[str, Any]


def timed(argv: list[str], cache: Path | None = None) -> tuple[float, str]:
    env = os.environ | ({"CUSHIP_CACHE_DIR": str(cache)} if cache else {"CCACHE_DISABLE": "1"})
    start = time.perf_counter()
    result = subprocess.run(argv, env=env, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{' '.join(argv)} failed:\n{result.stdout[-2000:]}{result.stderr[-2000:]}")
    return time.perf_counter() - start, result.stdout


@dataclass
class Bench:
    program: str
    matrix: str
    variant: str
    work: Path
    missed: bool = False

    def cuship(self, command: str, cache: str, *more: str) -> tuple[float, Document]:
        argv = [self.program, command, self.variant, "-m", self.matrix, "--json", *more]
        seconds, output = timed(argv, self.work / cache)
        return seconds, json.loads(output)["variants"][0]

    def build(self, cache: str, *more: str) -> tuple[float, Document]:
        return self.cuship("build", cache, "--out", str(self.work / "out"), *more)

    def report(self, what: str, detail: str, value: float, limit: float, at_most: bool) -> None:
        met = value <= limit if at_most else value >= limit
        self.missed |= not met
        target = f"{'at most' if at_most else 'at least'} {limit:g}"
        print(f"{what}: {value:.3f} ({detail}); target {target}: {'met' if met else 'MISSED'}", flush=True)

    def by_hand(self) -> float:
        """The planned configure and compile, less cuship's launcher, on all cores."""
        plan = self.cuship("plan", "unused")[1]
        steps = {step["name"]: step["argv"] for step in plan["steps"]}
        ours = ("-DCUSHIP_", "-DCMAKE_PROJECT_INCLUDE=")
        configure = [word for word in steps["configure"] if not word.startswith(ours)]
        ninja = steps["compile"]
        configure[configure.index("-B") + 1] = ninja[ninja.index("-C") + 1] = str(self.work / "by-hand")
        ninja[ninja.index("-j") + 1] = str(len(os.sched_getaffinity(0)))
        return timed(configure)[0] + timed(ninja)[0]

    def shards(self, count: int, cold: float, whole: Document) -> None:
        timings = self.work / "timings.json"
        self.cuship("plan", "main", "--write-timings", str(timings))
        costs = [item["milliseconds"] / 1000 for item in json.loads(timings.read_text())["compiles"].values()]
        print(f"{len(costs)} files, of {min(costs):.1f} to {max(costs):.1f} s", flush=True)
        times = [
            self.build(f"shard-{index}", "--shard", f"{index}/{count}", "--timings", str(timings))[0]
            for index in range(1, count + 1)
        ]
        last, merged = self.build("last", "--merge", str(self.work / "out"))
        if merged["cuda_cache"]["misses"] or merged["archives"] != whole["archives"]:
            sys.exit("the last job compiled CUDA files, or made another archive")
        slowest = max(times)
        share = sum(times) / count
        self.report(
            "slowest shard / even share", f"{slowest:.1f} s, {share:.1f} s", slowest / share, 1.15, True
        )
        detail = f"{cold:.1f} s, {slowest:.1f} + {last:.1f} s"
        self.report("cold / (slowest shard + last job)", detail, cold / (slowest + last), 5, False)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrix")
    parser.add_argument("variant")
    parser.add_argument("--cuship", default=str(Path(__file__).resolve().parent.parent / "build/cuship"))
    parser.add_argument("--shards", type=int, default=0, help="also run this many shards, one after another")
    parser.add_argument("--no-peer", action="store_true", help="leave out the build by hand")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(options.cuship, options.matrix, options.variant, Path(work))
        planning = statistics.median(bench.cuship("plan", "unused")[0] for _ in range(15))
        bench.report("plan, ms", "median of 15", planning * 1000, 50, True)
        peer = None if options.no_peer else bench.by_hand()
        cold, first = bench.build("main")
        if peer:
            bench.report("cold build / cmake + ninja", f"{cold:.1f} s, {peer:.1f} s", cold / peer, 1.03, True)
        slow, fast = first["timings"]["compile"], bench.build("main")[1]["timings"]["compile"]
        bench.report("cold / warm compile phase", f"{slow:.1f} s, {fast:.2f} s", slow / fast, 20, False)
        if options.shards:
            bench.shards(options.shards, cold, first)
        return int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
