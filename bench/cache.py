#!/usr/bin/env python3
"""Times a cold build, one with nothing changed, and one after each edit, with cuship and its peers.

The edits are made in the source itself, one on top of the other, and are undone at the end.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from caches import Builds, add_arguments
from runs import Targets


def check_out_afresh(folder: Path) -> None:
    """Gives every file a new inode and new times, as a fresh checkout does."""
    for file in [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]:
        if ".git" in file.parts:
            continue
        copy = file.with_name(file.name + ".fresh")
        shutil.copy(file, copy)
        copy.replace(file)


def compare_with_plain(builds: Builds, targets: Targets, work: str, tools: list[str]) -> None:
    cpu = builds.cpu(["plain", *tools])
    targets.report(f"{work}, cuship / plain", builds.describe(cpu), cpu["cuship"] / cpu["plain"], 1.05, True)


def compare_hits(builds: Builds, targets: Targets, work: str, prepare: Callable[[], None]) -> None:
    start_up = builds.start_up()
    print("once for each build, and not counted below:", builds.describe(start_up))
    runs = []
    for _ in range(5):
        prepare()
        runs.append(builds.cpu(builds.tools))
    cpu = {tool: statistics.median(run[tool] for run in runs) - start_up[tool] for tool in builds.tools}
    limit = max(1.5, 1 + 0.010 * len(builds.commands) / cpu["ccache"])
    targets.report(
        f"{work}, cuship / ccache", builds.describe(cpu), cpu["cuship"] / cpu["ccache"], limit, True
    )


def compare_edits(builds: Builds, targets: Targets, edits: list[list[str]]) -> None:
    originals = {Path(file): Path(file).read_bytes() for _, file, _, _ in edits}
    try:
        for name, file, old, new in edits:
            text = Path(file).read_text()
            if old not in text:
                sys.exit(f"{file} does not hold {old}")
            Path(file).write_text(text.replace(old, new, 1))
            compare_with_plain(builds, targets, name, ["cuship"])
    finally:
        for path, contents in originals.items():
            path.write_bytes(contents)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--checkout", type=Path, help="the source folder, for the build in a fresh checkout")
    parser.add_argument(
        "--edit", nargs=4, action="append", default=[], metavar=("NAME", "FILE", "OLD", "NEW")
    )
    options = parser.parse_args()
    targets = Targets()
    with tempfile.TemporaryDirectory() as work:
        builds = Builds(options, Path(work))
        compare_with_plain(builds, targets, "cold", builds.tools)
        if options.ccache:
            compare_hits(builds, targets, "nothing changed", lambda: None)
        if options.ccache and options.checkout:
            compare_hits(builds, targets, "fresh checkout", lambda: check_out_afresh(options.checkout))
        compare_edits(builds, targets, options.edit)
    return int(targets.missed)


if __name__ == "__main__":
    sys.exit(main())
