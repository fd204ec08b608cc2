#!/usr/bin/env python3
"""Compares the CPU time of a cold build of a PyTorch extension's wheels with that of `pip wheel` for each.

The two run at the same time with one job each, so that a drift in the machine's speed meets both. The variant must
have `torch`, and no `smoke` and no `command`. Its torches must be installed, as `build --install-toolkit` does. The
project must take its architectures from TORCH_CUDA_ARCH_LIST, or the two would compile other code.
"""

import argparse
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from runs import DEFAULT_CUSHIP, Document, Targets, run_once, variant_in

# torch runs this in place of nvcc, so that the time of the CUDA files can be told from the rest.
TIMED_NVCC = """#!/bin/bash
"$CUDA_HOME/bin/nvcc" "$@" || exit
times >>"$0.times"
"""


def seconds_in(times: str) -> float:
    """The sum of what bash's `times` has printed, such as 1m2.5s."""
    parts = [word.removesuffix("s").split("m") for word in times.split()]
    return sum(60 * float(minutes) + float(seconds) for minutes, seconds in parts)


def pip_wheel(plan: Document, step: Document, source: Path, folder: Path) -> tuple[float, float]:
    """The CPU time of one planned wheel without cuship: in all, and in nvcc."""
    shutil.copytree(source, folder / "source", symlinks=True)
    nvcc = folder / "nvcc"
    nvcc.write_text(TIMED_NVCC)
    nvcc.chmod(0o755)
    ours = ("CUSHIP_", "CCACHE_", "CMAKE_", "DIST_", "LD_", "NVCC_PREPEND", "PATH", "TMPDIR")
    env = {name: value for name, value in (plan["env"] | step["env"]).items() if not name.startswith(ours)}
    env |= {"MAX_JOBS": "1", "PYTORCH_NVCC": str(nvcc), "CCACHE_DISABLE": "1"}
    pip = [step["argv"][0], "-m", "pip", "wheel", str(folder / "source"), "--no-deps", "--no-build-isolation"]
    cpu = run_once(["env", *(f"{name}={value}" for name, value in env.items()), *pip, "-w", str(folder)]).cpu
    return cpu, seconds_in((folder / "nvcc.times").read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrix")
    parser.add_argument("variant")
    parser.add_argument("source", type=Path, help="the project's folder")
    parser.add_argument("toolkits", type=Path, help="the folder `toolkits` of the cache that has the torches")
    parser.add_argument("--cuship", default=DEFAULT_CUSHIP)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
        work = Path(folder)
        (work / "toolkits").symlink_to(options.toolkits.resolve())
        os.environ["CUSHIP_CACHE_DIR"] = folder
        common = [options.variant, "-m", options.matrix, "--json", "-j", "1", "--out", str(work / "out")]
        plan = variant_in(run_once([options.cuship, "plan", *common]).output)
        running = pool.submit(run_once, [options.cuship, "build", *common])
        steps = [step for step in plan["steps"] if step["name"] == "command"]
        by_hand = [pip_wheel(plan, step, options.source, work / f"pip-{i}") for i, step in enumerate(steps)]
        ours = running.result()

    built = variant_in(ours.output)
    print(f"{len(steps)} builds; kernels: {built['device_cache']}; header: {built.get('heavy_header')}")
    targets = Targets()
    every_wheel = sum(cpu for cpu, _ in by_hand)
    targets.report_ratio("against pip wheel for each", ours.cpu, every_wheel, 1.05, True)
    if len(steps) > 1:
        budget = every_wheel - sum(in_nvcc for _, in_nvcc in by_hand[1:])
        targets.report_ratio("against one pip wheel and the others' host code", ours.cpu, budget, 1, True)
    sys.exit(1 if targets.missed else 0)


if __name__ == "__main__":
    main()
