"""The parts of a Python build that pip has no command for. It runs in the project's folder.

backend.py requirements FOLDER     Installs the build requirements other than torch in FOLDER.
backend.py sdist OUT [FOLDER]      Has the backend write the sdist to OUT. With FOLDER, the build requirements are
                                   first installed there.

Requirements that this Python meets already are not installed again. $CUSHIP_TORCH_VERSION says that it has its torch.
"""

from __future__ import annotations

import importlib
import json
import os
import re
import site
import subprocess
import sys
from pathlib import Path
from typing import Any

PIP_INSTALL = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]


def build_system() -> dict[str, Any]:
    """The table of pyproject.toml, with the defaults of PEP 517."""
    system: dict[str, Any] = {"requires": [], "build-backend": "setuptools.build_meta:__legacy__"}
    file = Path("pyproject.toml")
    if file.is_file() or Path("setup.py").is_file():
        system["requires"] = ["setuptools>=40.8.0", "wheel"]
    if file.is_file():
        toml = importlib.import_module("tomllib" if sys.version_info >= (3, 11) else "pip._vendor.tomli")
        system.update(toml.loads(file.read_text(encoding="utf-8")).get("build-system", {}))
    return system


def install(requirements: list[str], folder: str) -> None:
    if "CUSHIP_TORCH_VERSION" in os.environ:
        requirements = [
            one for one in requirements if not re.match(r"\s*torch(?![\w.-])", one, re.IGNORECASE)
        ]
    if not requirements:
        return
    # A dry run writes nothing, so it may look at a Python that the distribution manages.
    report = subprocess.run(
        [*PIP_INSTALL, "--dry-run", "--report", "-", *requirements],
        env={**os.environ, "PIP_BREAK_SYSTEM_PACKAGES": "1"},
        stdout=subprocess.PIPE,
        check=False,
    )
    if report.returncode != 0:
        sys.exit("error: pip cannot find the build requirements: " + ", ".join(requirements))
    missing = []
    for item in json.loads(report.stdout)["install"]:
        name, version = item["metadata"]["name"], item["metadata"]["version"]
        is_direct = item.get("is_direct")
        missing += [one for one in requirements if is_direct and one.startswith(name)] or [
            f"{name}=={version}"
        ]
    if missing:
        subprocess.run([*PIP_INSTALL, "--no-deps", "--upgrade", "--target", folder, *missing], check=True)


def build_sdist(out: str, folder: str | None) -> None:
    system = build_system()
    if folder is not None:
        install(system["requires"], folder)
        sys.path.insert(0, folder)
        site.addsitedir(folder)
        importlib.invalidate_caches()
    sys.path[:0] = [os.path.abspath(path) for path in system.get("backend-path", [])]
    module, _, attributes = system["build-backend"].partition(":")
    backend: Any = importlib.import_module(module)
    for attribute in filter(None, attributes.split(".")):
        backend = getattr(backend, attribute)
    if folder is not None and hasattr(backend, "get_requires_for_build_sdist"):
        install(backend.get_requires_for_build_sdist(), folder)
    os.makedirs(out, exist_ok=True)
    backend.build_sdist(out)


def main() -> None:
    del sys.path[0]  # This script's folder holds the other folders of the build.
    task, folder, *more = sys.argv[1:]
    if task == "requirements":
        install(build_system()["requires"], folder)
    else:
        build_sdist(folder, more[0] if more else None)


main()
