"""What the benchmarks of a bucket share: their options, the bucket, and the checks of a build that used it."""

import argparse
import contextlib
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from far_bucket import BUCKET, FarBucket, far_bucket
from runs import DEFAULT_CUSHIP, Bench, Cost, Document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("matrix")
    parser.add_argument("variant")
    parser.add_argument("--cuship", default=DEFAULT_CUSHIP)
    parser.add_argument("--latency", type=float, default=50, help="of a round trip, in milliseconds")


@contextlib.contextmanager
def bench_and_bucket(options: argparse.Namespace) -> Iterator[tuple[Bench, FarBucket]]:
    with tempfile.TemporaryDirectory() as work, far_bucket(Path(work), options.latency / 1000) as bucket:
        yield Bench(options.cuship, options.matrix, options.variant, Path(work), bucket.variables), bucket


def remote_at(prefix: str) -> dict[str, str]:
    return {"CUSHIP_REMOTE_CACHE": f"s3://{BUCKET}/{prefix}"}


def require_sound_bucket(built: Document) -> None:
    if any(finding["rule"] == "remote-cache" for finding in built["findings"]):
        sys.exit(f"the bucket failed: {built['findings']}")


def build_with_bucket(bench: Bench, prefix: str, machine: str) -> tuple[Cost, Document]:
    bench.env |= remote_at(prefix)
    cost, built = bench.build(machine)
    phases = ", ".join(f"{name} {seconds:.1f}" for name, seconds in built["timings"].items())
    print(f"  {machine}: {cost.wall:.1f} s ({phases})", flush=True)
    require_sound_bucket(built)
    return cost, built


def require_only_hits(bench: Bench, built: Document, whole: Document) -> None:
    if built["recompiled"] or built["archives"] != whole["archives"]:
        bench.missed = True
        print(f"WRONG: it made another archive, or compiled {built['recompiled']}", flush=True)
