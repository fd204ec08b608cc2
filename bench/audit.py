#!/usr/bin/env python3
"""Times `cuship audit` against `cuobjdump -lelf -lptx` on a large library, and checks that the two agree."""

import argparse
import json
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from runs import DEFAULT_CUSHIP, Run, run_once

LEAST_SPEEDUP = 20
MOST_HEAP_MB = 100


def least_heap_mb(argv: list[str], expected: str) -> int | None:
    """The lowest RLIMIT_DATA under which the answer is the same. It covers the heap and threads' stacks.

    The resident size would not do, since it also counts the pages of the mapped file.
    """
    for megabytes in range(10, MOST_HEAP_MB + 1, 10):

        def limit(size: int = megabytes * 1_000_000) -> None:
            resource.setrlimit(resource.RLIMIT_DATA, (size, size))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

        if (
            subprocess.run(argv, capture_output=True, text=True, check=False, preexec_fn=limit).stdout
            == expected
        ):
            return megabytes
    return None


def listed_images(listing: str) -> Counter[str]:
    found = re.findall(r"\.sm_(\d+a?)f?\.(cubin|ptx)$", listing, re.MULTILINE)
    return Counter(("sm_" if kind == "cubin" else "compute_") + arch for arch, kind in found)


def audited_images(report: str) -> Counter[str]:
    """Without `f` suffixes, which cuobjdump's list drops."""
    counts: Counter[str] = Counter()
    for image in json.loads(report)["images"]:
        counts[image["image"].removesuffix("f")] += image["count"]
    return counts


def images_in_fatbin_section(cuship: str, library: str) -> Counter[str]:
    """cuobjdump looks nowhere else, so this is where the two must agree exactly."""
    with tempfile.TemporaryDirectory() as folder:
        section = str(Path(folder) / "section.fatbin")
        subprocess.run(["objcopy", "-O", "binary", "--only-section=.nv_fatbin", library, section], check=True)
        audit = subprocess.run(
            [cuship, "audit", section, "--json"], capture_output=True, text=True, check=False
        )
        return audited_images(audit.stdout)


def show(name: str, runs: list[Run]) -> float:
    wall = statistics.median(run.wall for run in runs)
    cpu = statistics.median(run.cpu for run in runs)
    print(f"{name:10} {wall:7.3f} s  {cpu:7.3f} s of CPU  {runs[0].resident / 1e6:6.0f} MB resident")
    return wall


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", nargs="?", default="/usr/local/cuda/lib64/libcublasLt.so")
    parser.add_argument("--cuship", default=DEFAULT_CUSHIP)
    parser.add_argument("--cuobjdump", default="cuobjdump")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    ours = [options.cuship, "audit", options.library, "--json"]
    peer = [options.cuobjdump, "-lelf", "-lptx", options.library]

    report, listing = run_once(ours).output, run_once(peer).output  # These also warm the page cache.
    pairs = [(run_once(ours), run_once(peer)) for _ in range(options.runs)]
    speedup = show("cuobjdump", [pair[1] for pair in pairs]) / show("cuship", [pair[0] for pair in pairs])
    heap = least_heap_mb(ours, report)
    listed = listed_images(listing)
    in_section = images_in_fatbin_section(options.cuship, options.library)
    beyond = audited_images(report) - listed

    checks = {
        f"{speedup:.1f}x as fast (target: {LEAST_SPEEDUP}x)": speedup >= LEAST_SPEEDUP,
        f"runs in {heap or 'no limit up to ' + str(MOST_HEAP_MB)} MB of heap": heap is not None,
        f"the same {listed.total()} images in .nv_fatbin": bool(listed) and in_section == listed,
        f"none missed, and {beyond.total()} more in other sections": not listed - audited_images(report),
    }
    for text, passed in checks.items():
        print("ok    " if passed else "FAILED", text)
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
