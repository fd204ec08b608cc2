#!/usr/bin/env python3
"""Times a cold build of one CMake variant on one machine, and in shards that meet in a bucket.

It needs minio on PATH. The builds take turns on this machine, and each has an empty local cache.
"""

import argparse
import json
import sys
from pathlib import Path

from bucket_runs import (
    add_arguments,
    bench_and_bucket,
    build_with_bucket,
    remote_at,
    require_only_hits,
    require_sound_bucket,
)
from runs import Bench, variant_in
from turns import Job, run_in_turns


def build_job(bench: Bench, machine: str, env: dict[str, str], *options: str) -> Job:
    return Job(bench.build_argv(*options), bench.env_with(machine) | env, bench.work)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--shards", type=int, default=8)
    parser.add_argument("--timings", type=Path, help="of an earlier build; without them, one is run first")
    options = parser.parse_args()
    count = options.shards
    with bench_and_bucket(options) as (bench, bucket):
        timings = options.timings or bench.work / "timings.json"
        if not options.timings:
            bench.build("earlier")
            bench.cuship("plan", "earlier", "--write-timings", str(timings))

        alone = build_job(bench, "alone", {})
        remote = remote_at("shards")
        shards = [
            build_job(bench, f"shard-{i}", remote, "--shard", f"{i}/{count}", "--timings", str(timings))
            for i in range(1, count + 1)
        ]
        # A build that is stopped while it waits for the bucket would get the answer at no cost.
        run_in_turns([job for shard in shards for job in (alone, shard)], bucket.is_quiet)
        print(
            f"  alone: {alone.seconds:.1f} s; shards:",
            *(f"{shard.seconds:.1f}" for shard in shards),
            flush=True,
        )
        for shard in shards:
            require_sound_bucket(variant_in(shard.output()))

        last, built = build_with_bucket(bench, "shards", "last-job")
        require_only_hits(bench, built, variant_in(alone.output()))
        bench.report_ratio(
            f"one machine / (slowest of {count} shards + last job)",
            alone.seconds,
            max(shard.seconds for shard in shards) + last.wall,
            count * 7 / 8,
            False,
        )
        files = [item["milliseconds"] / 1000 for item in json.loads(timings.read_text())["compiles"].values()]
        print(f"{len(files)} files take {sum(files):.0f} s in all, and the longest {max(files):.1f} s")
        return int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
