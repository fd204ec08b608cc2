"""Builds the files of a compile_commands.json with no cache, cuship, ccache or sccache, and gives the CPU time."""

import argparse
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from runs import DEFAULT_CUSHIP

PEERS = ("ccache", "sccache")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "compile_commands", help="a compile_commands.json; its commands must name their objects with -o"
    )
    parser.add_argument(
        "--only", default="", help="take the files whose path matches this regular expression"
    )
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--cuship", default=DEFAULT_CUSHIP)
    parser.add_argument("--ccache", default="ccache", help="give '' to leave it out")
    parser.add_argument("--sccache", default="sccache", help="give '' to leave it out")


def cpu_of(process: subprocess.Popen[bytes]) -> float:
    """Waits for the process, and gives the CPU time of its whole tree."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_utime + usage.ru_stime


@dataclass
class Builds:
    """Every build starts with no objects, as in CI, and runs the commands through Ninja.

    The tools build at the same time on the same cores, so that a drift in the machine's speed meets all alike.
    """

    options: argparse.Namespace
    work: Path

    def __post_init__(self) -> None:
        listed = json.loads(Path(self.options.compile_commands).read_text())
        self.commands = [item for item in listed if re.search(self.options.only, item["file"])]
        if not self.commands:
            sys.exit("no command matches --only")
        self.tools = ["cuship", *(peer for peer in PEERS if getattr(self.options, peer))]
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: self.options.jobs])

    def cpu(self, tools: list[str]) -> dict[str, float]:
        time.sleep(1.1)  # ccache does not trust a file from the second in which it starts.
        with ThreadPoolExecutor(len(tools)) as pool:
            seconds = dict(zip(tools, pool.map(self.cpu_with, tools), strict=True))
        self.kernels = json.loads((self.work / "report.json").read_text())["device_cache"]
        return seconds

    def start_up(self) -> dict[str, float]:
        """What each tool takes for a build of no files, such as cuship's probes and sccache's server."""
        commands, self.commands = self.commands, []
        runs = [self.cpu(self.tools) for _ in range(5)]
        self.commands = commands
        return {tool: statistics.median(run[tool] for run in runs) for tool in self.tools}

    def describe(self, seconds: dict[str, float]) -> str:
        return ", ".join(f"{tool} {cpu:.3f} s" for tool, cpu in seconds.items()) + f"; kernels {self.kernels}"

    def ninja(self, tool: str) -> list[str]:
        folder = self.work / f"{tool}-objects"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        launcher = [getattr(self.options, tool)] if tool in PEERS else []
        rules = "rule run\n  command = $line\n"
        for number, item in enumerate(self.commands):
            words = shlex.split(item["command"])
            for option, extension in (("-o", "o"), ("-MF", "d")):
                if option in words:
                    words[words.index(option) + 1] = str(folder / f"{number}.{extension}")
            line = f"cd {shlex.quote(item['directory'])} && exec {shlex.join(launcher + words)}"
            rules += f"build never-{number}: run\n  line = {line.replace('$', '$$')}\n"
        (folder / "build.ninja").write_text(rules)
        return ["ninja", "-C", str(folder), "-j", str(self.options.jobs)]

    def run(self, tool: str, argv: list[str], env: dict[str, str]) -> float:
        log = self.work / f"{tool}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(argv, env=os.environ | env, stdout=output, stderr=output)
        seconds = cpu_of(process)
        if process.returncode != 0:
            sys.exit(f"the build with {tool} failed:\n{log.read_text()[-3000:]}")
        return seconds

    def cpu_with(self, tool: str) -> float:
        argv = self.ninja(tool)
        cache = str(self.work / tool)
        if tool == "sccache":
            return self.cpu_with_sccache(argv)
        if tool == "cuship":
            report = ["--report", str(self.work / "report.json")]
            argv = [self.options.cuship, "exec", "-j", str(self.options.jobs), *report, "--", *argv]
        return self.run(
            tool, argv, {"CUSHIP_CACHE_DIR": cache, "CCACHE_DIR": cache, "CCACHE_CONFIGPATH": os.devnull}
        )

    def cpu_with_sccache(self, argv: list[str]) -> float:
        """sccache compiles in its server, whose CPU time counts only if it is our child."""
        program = self.options.sccache
        socket = self.work / "sccache.socket"
        socket.unlink(missing_ok=True)
        env = {"SCCACHE_DIR": str(self.work / "sccache"), "SCCACHE_SERVER_UDS": str(socket)}
        foreground = {"SCCACHE_START_SERVER": "1", "SCCACHE_NO_DAEMON": "1", "SCCACHE_IDLE_TIMEOUT": "0"}
        server = subprocess.Popen([program], env=os.environ | env | foreground, stderr=subprocess.DEVNULL)
        try:
            while not socket.exists():
                if server.poll() is not None:
                    sys.exit("sccache's server did not start")
                time.sleep(0.05)
            clients = self.run("sccache", argv, env)
        finally:
            subprocess.run([program, "--stop-server"], env=os.environ | env, capture_output=True, check=False)
        return clients + cpu_of(server)
