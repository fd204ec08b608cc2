#!/usr/bin/env python3
"""Times the build of each commit in a range, after the one before it, with cuship, ccache and sccache.

The first commit fills each cache. The commits are checked out in REPOSITORY itself, which must be clean, and which
is put back afterwards.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from caches import Builds, add_arguments
from runs import Targets, timed


def git(repository: str, *words: str) -> str:
    return timed(["git", "-C", repository, *words])[1].strip()


@contextmanager
def restored(repository: str) -> Iterator[None]:
    if git(repository, "status", "--porcelain", "--untracked-files=no"):
        sys.exit(f"{repository} has uncommitted changes")
    start = git(repository, "branch", "--show-current") or git(repository, "rev-parse", "HEAD")
    try:
        yield
    finally:
        git(repository, "checkout", "--quiet", start)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("repository")
    parser.add_argument("first", help="the commit that fills the caches")
    parser.add_argument("last")
    options = parser.parse_args()
    later = git(
        options.repository, "rev-list", "--first-parent", "--reverse", f"{options.first}..{options.last}"
    )
    targets = Targets()
    with tempfile.TemporaryDirectory() as work, restored(options.repository):
        builds = Builds(options, Path(work))
        rows = []
        for commit in [options.first, *later.split()]:
            git(options.repository, "checkout", "--quiet", commit)
            rows.append(builds.cpu(builds.tools))
            print(f"{commit[:8]}: {builds.describe(rows[-1])}", flush=True)
        for peer in builds.tools[1:]:
            for what, counted in (("after the first", rows[1:]), ("with the first", rows)):
                ours, theirs = (sum(row[tool] for row in counted) for tool in ("cuship", peer))
                targets.report_ratio(f"{peer} / cuship, {what}", theirs, ours, 2, False)
    return int(targets.missed)


if __name__ == "__main__":
    sys.exit(main())
