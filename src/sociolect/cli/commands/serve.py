from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def serve(
    models: Annotated[list[Path], Argument(metavar="MODEL...", help="Files that `sociolect train` wrote.")],
    host: Annotated[
        str, Option(metavar="IP", help="Any but a loopback address needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 picks a free one.")] = 8000,
    token: Annotated[
        str | None, Option(metavar="TEXT", envvar="SOCIOLECT_TOKEN", help="Ask for this bearer token.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Also answer to this host name; needs a token.")
    ] = None,
    max_body: Annotated[int, Option(metavar="BYTES", min=1, help="Largest request.")] = 1_000_000,
    max_batch: Annotated[int, Option(metavar="N", min=1, help="Most texts in a request.")] = 1000,
    threads: Annotated[int | None, Option(metavar="N", min=1, help="Threads to use. [default: all]")] = None,
) -> None:
    """Serve models on this machine: a JSON API, and a page to try them on."""
    import gc
    from contextlib import suppress

    from sociolect.base.threads import use_threads
    from sociolect.serve.server import listening, load_models
    from sociolect.serve.settings import Settings

    settings = Settings(host, port, token, tuple(allow_host or ()), max_body, max_batch)
    with use_threads(threads), listening(load_models(models), settings) as (server, listener, url):
        gc.freeze()  # a full collection over the imported modules would stall requests
        print(f"Serving at {url} until Ctrl-C. The API is described at {url}/openapi.json", flush=True)
        with suppress(KeyboardInterrupt):
            server.run([listener])
