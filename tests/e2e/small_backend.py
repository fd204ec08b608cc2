"""A build backend for tests. Its wheel holds whatever make.sh leaves in out/, and its sdist the files of $SDIST.

$TAG and $REQUIRES replace the wheel's tag and its requirement.
"""

from __future__ import annotations

import base64
import hashlib
import os
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path


def metadata(name: str, version: str, requires: str = "") -> str:
    head = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nRequires-Python: >=3.9\n"
    return head + (f"Requires-Dist: {requires}\n" if requires else "")


def pack(folder: str, to: str, name: str, version: str, tag: str, requires: str = "") -> str:
    top = Path(folder)
    files = {
        str(path.relative_to(top)): path.read_bytes() for path in sorted(top.rglob("*")) if path.is_file()
    }
    info = f"{name}-{version}.dist-info/"
    files[info + "METADATA"] = metadata(name, version, requires).encode()
    files[info + "WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    record = ""
    for path, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        record += f"{path},sha256={digest},{len(content)}\n"
    files[info + "RECORD"] = f"{record}{info}RECORD,,\n".encode()
    wheel = Path(to, f"{name}-{version}-{tag}.whl")
    wheel.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, content in files.items():
            archive.writestr(zipfile.ZipInfo(path), content)
    return wheel.name


def build_wheel(to: str, config_settings: object = None, metadata_directory: object = None) -> str:
    os.makedirs("out", exist_ok=True)
    subprocess.run(["sh", "-e", "make.sh"], check=True)
    own_tag = "cp{0}{1}-cp{0}{1}-linux_x86_64".format(*sys.version_info)
    return pack("out", to, "toy", "1", os.environ.get("TAG", own_tag), os.environ.get("REQUIRES", "torch"))


def build_sdist(to: str, config_settings: object = None) -> str:
    Path("PKG-INFO").write_text(metadata("Toy", "1"))
    with tarfile.open(Path(to, "Toy-1.tar.gz"), "w:gz") as archive:
        for name in ["PKG-INFO", *os.environ["SDIST"].split()]:
            archive.add(name, "Toy-1/" + name)
    return "Toy-1.tar.gz"


if __name__ == "__main__":
    pack(*sys.argv[1:])
