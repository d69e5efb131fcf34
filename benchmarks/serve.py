"""Latency of `sociolect serve` at a fixed rate of single-text requests, and the most that it holds.

Requests leave on a schedule whether or not earlier ones are answered, and each latency counts from the
time that the request was due, so a stall cannot hide. The client shares the machine with the server.
"""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import corpus, parser

import sociolect

CONNECTIONS = 32


async def load(port, path, texts, rate, seconds):
    """Latencies, and requests a second. With no ``rate``, each connection sends as fast as it can."""
    head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: "
    bodies = [json.dumps({"text": text}) for text in texts]
    requests = [f"{head}{len(body)}\r\n\r\n{body}".encode() for body in bodies]
    connections = [await asyncio.open_connection("127.0.0.1", port) for _ in range(CONNECTIONS)]
    start, latencies = time.perf_counter(), []

    async def client(number, reader, writer):
        while (due := start + number / rate if rate else time.perf_counter()) < start + seconds:
            await asyncio.sleep(due - time.perf_counter())
            writer.write(requests[number % len(requests)])
            headers = await reader.readuntil(b"\r\n\r\n")
            assert headers.startswith(b"HTTP/1.1 200"), headers
            await reader.readexactly(int(headers.split(b"content-length: ")[1].split(b"\r")[0]))
            latencies.append(time.perf_counter() - due)
            number += CONNECTIONS
        writer.close()

    await asyncio.gather(*(client(number, *pair) for number, pair in enumerate(connections)))
    return np.array(latencies), len(latencies) / (time.perf_counter() - start)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--model", type=Path, help="by default, recipe auto is trained on dslcc2")
    arguments.add_argument("--seconds", type=float, default=10)
    options = arguments.parse_args()
    texts = corpus(options.data, "dslcc2", "test")["text"].to_list()
    with tempfile.TemporaryDirectory() as folder:
        model = options.model or Path(folder) / "dslcc2.sociolect"
        if not options.model:
            train = corpus(options.data, "dslcc2", "train")
            sociolect.Profiler().fit(train["text"], train["label"]).save(model)
        command = [sys.executable, "-m", "sociolect", "serve", model, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                port = int(server.stdout.readline().split()[2].rsplit(":", 1)[1])
                for path, rate in (("/predict", 500), ("/predict", 0), ("/explain", 100), ("/explain", 0)):
                    seconds = options.seconds if rate else options.seconds / 3
                    latencies, served = asyncio.run(load(port, path, texts, rate, seconds))
                    median, tail = 1000 * np.quantile(latencies, [0.5, 0.99])
                    asked = rate or "flat out"
                    print(f"{path} {asked}: {served:.0f} a second, median {median:.1f} ms, p99 {tail:.1f} ms")
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
