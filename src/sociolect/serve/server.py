"""Listen on a socket, and run the application on it."""

import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sociolect.base.errors import InputError
from sociolect.base.extras import require
from sociolect.features.posts import Posts
from sociolect.model import stored
from sociolect.model.explain import explain
from sociolect.model.model import Model
from sociolect.serve.settings import Settings


def load_models(paths: Sequence[Path]) -> dict[str, Model]:
    """The models by file name, each tried once so that no request waits for a kernel or an import."""
    models: dict[str, Model] = {}
    for path in paths:
        if path.stem in models:
            raise InputError(f"Two models are named {path.stem}. Rename one of the files.")
        model = models[path.stem] = stored.load(path)
        model.answers(Posts.of(["A first text.", "And a second."]))
        explain(model, Posts.of(["A first text."]))
    return models


@contextmanager
def listening(models: Mapping[str, Model], settings: Settings) -> Iterator[tuple[Any, socket.socket, str]]:
    """A Uvicorn server that is not running yet, the socket to run it on, and its address."""
    require("fastapi", "serve")
    uvicorn, address = require("uvicorn", "serve"), settings.address
    from sociolect.serve.app import create_app

    config = uvicorn.Config(
        create_app(models, settings),
        access_log=False,
        log_config=None,
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        listener = socket.create_server((str(address), settings.port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {address}, port {settings.port}: {error.strerror}. Try another --port."
        ) from error
    with listener:
        # Connections inherit this. Without it, a reply's body waits for its header to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        host = f"[{address}]" if address.version == 6 else address
        yield uvicorn.Server(config), listener, f"http://{host}:{listener.getsockname()[1]}"
