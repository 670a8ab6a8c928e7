"""The commands that run the service and migrate its database."""

import errno
import gc
import shlex
import signal
import socket
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from palmary.cli.operating import installation

if TYPE_CHECKING:
    from palmary.settings import Settings

_PORT = 8000
_GRACE_SECONDS = 25


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = _PORT,
) -> None:
    """Migrate the database, warm up and serve."""
    # uvicorn finishes the requests in hand, and then passes the signal on to this handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    import uvicorn

    from palmary import logs
    from palmary.api.app import create_app
    from palmary.api.protocol import BoundedProtocol

    with installation() as found:
        logs.configure(found.settings.log_level)
        listener = _bind(host, port)
        app = create_app(found.settings)

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            # What is loaded by now stays, and a collector that walked it would stall searches.
            gc.freeze()
            if self.started:
                typer.echo(_welcome(found.settings, host, listener.getsockname()[1]))

    # A search waits this long for the GIL when a management call is running Python code.
    sys.setswitchinterval(0.0005)
    config = uvicorn.Config(
        app,
        lifespan="on",
        http=BoundedProtocol,
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        # Longer than proxies keep an idle connection, so that they never use one that is closing.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    Server(config).run([listener])


def migrate() -> None:
    """Migrate the database, for operators who set PALMARY_MIGRATE=false."""
    with installation() as found:
        found.open(upgrade=True).close()
    typer.echo("The database is up to date.")


def _bind(host: str, port: int) -> socket.socket:
    """Take the port before the slow start. Connections are refused until the service is warm."""
    from palmary.problems import OperatorError

    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        advice = "Set --host or --port, or with `make run`, HOST= or PORT=."
        if error.errno == errno.EADDRINUSE:
            other = 8002 if port == 8001 else 8001
            advice = f"Choose another: `make run PORT={other}` or `palmary serve --port {other}`."
        raise OperatorError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. {advice}"
        ) from None
    return listener


def _welcome(settings: "Settings", host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    given = settings.admin_key and not settings.admin_key_file
    file = settings.admin_key_file or settings.generated_admin_key_file
    key = "$PALMARY_ADMIN_KEY" if given else f"$(cat {shlex.quote(str(file))})"
    images = sorted(Path("examples").glob("palm-1-[ab].png")) or [Path("palm.png")]
    curl = f'curl -H "Authorization: Bearer {key}" {url}/v1'
    commands = "" if port == _PORT else f"For the commands: export PALMARY_URL={url}\n"
    return (
        f"Palmary is serving at {url}\n{commands}"
        f"The admin key is in {'PALMARY_ADMIN_KEY' if given else file}\n\n"
        f"  {curl}/enrol -F subject=ana -F hand=right -F white=@{images[0]}\n"
        f"  {curl}/identify -F white=@{images[-1]}\n"
    )
