#!/usr/bin/env python3
"""Measures `cuship size` and the parts of a split release on real libraries, and `split` in a real build."""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from runs import DEFAULT_CUSHIP, Bench, Run, Targets, run_once, timed

GENERATIONS = {
    "turing": [75],
    "ampere": [80, 86],
    "ada": [89],
    "hopper": [90],
    "blackwell": [100, 103, 120, 121],
    "RTX 50 alone": [120],
}


def measure_parts(cuship: str, library: Path, work: Path, targets: Targets) -> None:
    folder = work / "library"
    folder.mkdir()
    shutil.copy(library, folder)
    archive = work / "archive.tar.zst"
    pack = [cuship, "pack", str(folder), "-o", str(archive), "--json"]
    whole = json.loads(timed(pack)[1])["archives"][0]["bytes"]
    for name, gpus in GENERATIONS.items():
        argv = [*pack, "--gpus", ",".join(f"sm_{gpu}" for gpu in gpus)]
        result = subprocess.run(argv, capture_output=True, text=True, check=False)
        if "[gpu-uncovered]" in result.stderr and result.returncode == 1:
            continue
        part = json.loads(result.stdout)["archives"][0]["bytes"]
        detail = f"{whole / 1e6:.1f} MB, {part / 1e6:.1f} MB"
        targets.report(f"the whole against {name}", detail, whole / part, 4, at_most=False)


def measure_speed(cuship: str, cuobjdump: str, library: Path, work: Path, targets: Targets) -> None:
    def extract() -> Run:
        with tempfile.TemporaryDirectory(dir=work) as folder:
            return run_once(["env", "-C", folder, cuobjdump, "-xelf", "all", str(library)])

    pairs = [(extract(), run_once([cuship, "size", str(library), "--json"])) for _ in range(3)]
    peer, ours = (statistics.median(pair[side].wall for pair in pairs) for side in (0, 1))
    cpu = [statistics.median(pair[side].cpu for pair in pairs) for side in (0, 1)]
    memory = [max(pair[side].resident for pair in pairs) / 1e6 for side in (0, 1)]
    detail = f"{peer:.2f} s, {ours:.2f} s; CPU {cpu[0]:.2f} s, {cpu[1]:.2f} s; {memory[0]:.0f} MB, {memory[1]:.0f} MB"
    targets.report("cuobjdump against size", detail, peer / ours, 5, at_most=False)


def measure_memory(cuship: str, library: Path, work: Path, targets: Targets) -> None:
    """The library's fatbins alone, and then eight times over in one file."""
    section, once, eightfold = (work / name for name in ("section", "once", "eightfold"))
    timed(["objcopy", "-O", "binary", "--only-section=.nv_fatbin", str(library), str(section)])
    for file, copies in ((once, 1), (eightfold, 8)):
        with file.open("wb") as output:
            for _ in range(copies):
                with section.open("rb") as source:
                    shutil.copyfileobj(source, output)
    small, large = (run_once([cuship, "size", str(file)]).resident / 1e6 for file in (once, eightfold))
    detail = f"{large:.0f} MB, {small:.0f} MB"
    targets.report("memory for eight times the file", detail, large / small, 1.5, at_most=True)


def measure_build(bench: Bench) -> None:
    """What the parts add is the difference between two builds that compile nothing."""
    split = bench.variant
    bench.variant = split.removesuffix("-split")
    cold = bench.build("cache")[0]
    bench.build("cache")
    warm = bench.build("cache")[0]
    bench.variant = split
    bench.build("cache")
    with_parts = bench.build("cache")[0]
    bench.report_ratio("the parts against a cold build", with_parts.wall - warm.wall, cold.wall, 0.05, True)
    bench.report_ratio("the same in CPU time", with_parts.cpu - warm.cpu, cold.cpu, 0.05, True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="*", type=Path)
    parser.add_argument("--cuship", default=DEFAULT_CUSHIP)
    parser.add_argument("--cuobjdump", default="cuobjdump")
    parser.add_argument("--no-parts", action="store_true", help="for NVIDIA's libraries, which stay whole")
    parser.add_argument(
        "--build", nargs=2, metavar=("MATRIX", "VARIANT"), help="the matrix also has VARIANT-split"
    )
    options = parser.parse_args()
    targets = Targets()
    for library in options.libraries:
        print(library.name, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            if not options.no_parts:
                measure_parts(options.cuship, library, Path(folder), targets)
            measure_speed(options.cuship, options.cuobjdump, library.resolve(), Path(folder), targets)
            measure_memory(options.cuship, library, Path(folder), targets)
    if options.build:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(options.cuship, options.build[0], options.build[1] + "-split", Path(folder))
            measure_build(bench)
            targets.missed |= bench.missed
    return 1 if targets.missed else 0


if __name__ == "__main__":
    sys.exit(main())
