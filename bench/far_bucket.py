"""A real S3 server on this machine, behind a proxy that makes it seem far away."""

import asyncio
import contextlib
import hashlib
import os
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

KEY_ID = "benchmark"
SECRET_KEY = "benchmark-secret"
BUCKET = "cache"


@dataclass
class FarBucket:
    round_trip: float
    variables: dict[str, str] = field(default_factory=dict)
    last_use: float = 0

    def is_quiet(self) -> bool:
        """Whether the proxy has carried nothing for longer than a new connection and an answer take."""
        return time.monotonic() - self.last_use > 4 * self.round_trip + 0.2


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


async def forward(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, bucket: FarBucket) -> None:
    """Delays each piece by itself, so that the delay does not limit the bandwidth."""
    pieces: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()
    delay = bucket.round_trip / 2

    async def deliver() -> None:
        while True:
            due, piece = await pieces.get()
            await asyncio.sleep(due - time.monotonic())
            if not piece:
                return writer.close()
            writer.write(piece)

    delivery = asyncio.create_task(deliver())
    with contextlib.suppress(ConnectionError):
        while piece := await reader.read(1 << 20):
            bucket.last_use = time.monotonic()
            pieces.put_nowait((time.monotonic() + delay, piece))
    pieces.put_nowait((time.monotonic() + delay, b""))
    await delivery


async def run_proxy(listener: socket.socket, port: int, bucket: FarBucket) -> None:
    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        bucket.last_use = time.monotonic()
        await asyncio.sleep(2 * bucket.round_trip)  # These are the handshakes of TCP and TLS.
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(forward(reader, far_writer, bucket), forward(far_reader, writer, bucket))

    await (await asyncio.start_server(connect, sock=listener)).serve_forever()


@contextlib.contextmanager
def far_bucket(folder: Path, round_trip: float) -> Iterator[FarBucket]:
    """Starts a server that has the empty BUCKET, and gives AWS's variables for it."""
    bucket = FarBucket(round_trip)
    port = free_port()
    settings = {"MINIO_ROOT_USER": KEY_ID, "MINIO_ROOT_PASSWORD": SECRET_KEY}
    server = subprocess.Popen(
        [
            "minio",
            "server",
            "--certs-dir",
            folder / "certs",
            "--address",
            f"127.0.0.1:{port}",
            folder / "data",
        ],
        env=os.environ | settings | {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        create = [
            "curl",
            "-sf",
            "--noproxy",
            "*",
            "--retry",
            "30",
            "--retry-delay",
            "1",
            "--retry-all-errors",
        ]
        create += ["-X", "PUT", "--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{KEY_ID}:{SECRET_KEY}"]
        create += ["-H", f"x-amz-content-sha256: {hashlib.sha256().hexdigest()}"]
        subprocess.run([*create, f"http://127.0.0.1:{port}/{BUCKET}"], check=True)
        listener = socket.create_server(("127.0.0.1", 0))
        threading.Thread(target=asyncio.run, args=(run_proxy(listener, port, bucket),), daemon=True).start()
        bucket.variables = {
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_REGION": "us-east-1",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{listener.getsockname()[1]}",
        }
        yield bucket
    finally:
        server.kill()
