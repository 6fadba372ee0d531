"""`proofdesk serve`, `demo` and `worker`."""

import argparse
import signal
import socket
import sys
import threading
import webbrowser

import uvicorn

import cli
import environment
from cli.team import name_closed_projects
from cli.terminal import say
from services.core import accounts, logs, projects, team
from services.core.errors import ProofdeskError
from services.core.wording import translate
from services.pipeline import demo as sample
from services.pipeline import jobs


def serve(arguments: argparse.Namespace) -> int:
    listener = _listen(arguments.host, arguments.port)
    projects.listed(accounts.local_actor())  # opens and migrates the database, or says now why it cannot
    return _run(listener, "")


def demo(arguments: argparse.Namespace) -> int:
    listener = _listen("127.0.0.1", arguments.port)
    say(translate("cli.loading_sample"))
    sample.load(accounts.local_actor())
    name_closed_projects()
    return _run(listener, f"review?project={sample.PROJECT}")


def worker(_arguments: argparse.Namespace) -> int:
    projects.listed(accounts.local_actor())
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    with jobs.worker():
        _announce("team.working")
        while not stop.wait(0.5):  # on Windows, Ctrl+C cannot break an endless wait
            pass
    return cli.DONE


def _announce(key: str, **values: str) -> None:
    if environment.settings().log_format == "json":  # a program reads every line
        logs.write(logs.INFO, "started", **values)
    else:
        say(translate(key, **values))


def _listen(host: str, port: int) -> socket.socket:
    if not accounts.is_loopback(host) and not team.has_admin():
        raise ProofdeskError("not_loopback", host=host)
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise ProofdeskError("cannot_listen", port=port, cause=error) from error


def _run(listener: socket.socket, page: str) -> int:
    from app import app  # after the quick refusals: Streamlit takes a second to load

    host, port = listener.getsockname()[:2]
    url = f"http://{f'[{host}]' if ':' in host else host}:{port}/{page}"
    _announce("cli.serving", url=url)
    if page and sys.stderr.isatty():
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    # Small messages must leave at once: with Nagle's delay each ruling would wait 40 ms more.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app, log_config=None, access_log=False, timeout_graceful_shutdown=3, ws_per_message_deflate=False
    )
    uvicorn.Server(config).run([listener])
    return cli.DONE
