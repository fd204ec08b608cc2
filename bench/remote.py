#!/usr/bin/env python3
"""Times one CMake variant with its cache in a bucket: cold, on an empty machine, and beside sccache.

It needs minio and sccache on PATH. Each build has an empty local cache.
"""

import argparse
import json
import sys

from bucket_runs import add_arguments, bench_and_bucket, build_with_bucket, require_only_hits
from far_bucket import BUCKET, free_port
from runs import Bench, timed


def sccache_compile_time(bench: Bench) -> float:
    """sccache has no local cache beside a bucket, and gets a new server for each build."""
    bench.env |= {
        "SCCACHE_BUCKET": BUCKET,
        "SCCACHE_ENDPOINT": bench.env["AWS_ENDPOINT_URL"],
        "SCCACHE_REGION": bench.env["AWS_REGION"],
        "SCCACHE_S3_KEY_PREFIX": "sccache",
        "SCCACHE_SERVER_PORT": str(free_port()),
        "SCCACHE_IDLE_TIMEOUT": "0",
    }
    timed(["sccache", "--start-server"], bench.env)
    try:
        launchers = [f"-DCMAKE_{language}_COMPILER_LAUNCHER=sccache" for language in ("C", "CXX", "CUDA")]
        seconds = bench.steps_by_hand(*launchers)[1].wall
        stats = json.loads(timed(["sccache", "--show-stats", "--stats-format=json"], bench.env)[1])["stats"]
        hits, misses = (stats[name]["counts"] for name in ("cache_hits", "cache_misses"))
        print(f"  sccache: {seconds:.1f} s, with hits {hits} and misses {misses}", flush=True)
        return seconds
    finally:
        timed(["sccache", "--stop-server"], bench.env)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    options = parser.parse_args()
    with bench_and_bucket(options) as (bench, _bucket):
        alone, whole = bench.build("alone")
        print(f"  alone: {alone.wall:.1f} s", flush=True)
        filling, _ = build_with_bucket(bench, "whole", "filling")
        bench.report_ratio("filling the bucket / no remote", filling.wall, alone.wall, 1.05, True)
        _, warm = build_with_bucket(bench, "whole", "empty-machine")
        require_only_hits(bench, warm, whole)
        phase = warm["timings"]["compile"]
        bench.report_ratio(
            "compile phase, full bucket / cold", phase, whole["timings"]["compile"], 0.02, True
        )
        sccache_compile_time(bench)
        bench.report_ratio(
            "compile phase, full bucket / sccache's", phase, sccache_compile_time(bench), 1, True
        )
        return int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
