"""Prints one line of JSON about the torch that this Python imports, with the folders in its arguments first."""

import importlib
import importlib.util
import json
import re
import runpy
import sys
from pathlib import Path


def text_of(file: Path) -> str:
    return file.read_text(encoding="utf-8") if file.is_file() else ""


def main() -> None:
    sys.path[:] = sys.argv[1:] + [folder for folder in sys.path if folder]
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        sys.exit(1)
    package = Path(spec.origin).parent
    # Importing torch takes seconds, and its file of versions takes none.
    if (package / "version.py").is_file():
        facts = runpy.run_path(str(package / "version.py"))
    else:
        torch = importlib.import_module("torch")
        facts = {"__version__": torch.__version__, "cuda": torch.version.cuda}
    known = re.search(r"supported_arches = \[([^]]*)\]", text_of(package / "utils/cpp_extension.py"))
    # conda keeps torch's headers with those of the environment.
    config = "".join(text_of(top / "include/ATen/cuda/CUDAConfig.h") for top in (package, Path(sys.prefix)))
    answer = {
        "version": facts["__version__"],
        "cuda": facts.get("cuda") or "",
        "site": str(package.parent),
        "known_archs": re.findall(r"\d+\.\d\w?", known[1]) if known else [],
        "images": re.findall(r"code=((?:sm|compute)_\w+)", config),
    }
    print(json.dumps(answer))


main()
