"""workbench serve [WORKSHEET ...]"""

import json
import signal
import sys
from argparse import ArgumentParser, Namespace

from workbench.teaching.live.server import USUAL_PORT, serve


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("worksheets", nargs="*", metavar="WORKSHEET", help="a folder that `workbench worksheet` wrote")
    add("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1, this computer only)")
    add("--port", type=int, default=USUAL_PORT, help=f"0 for any that is free (default: {USUAL_PORT})")
    add("--name", action="append", default=[], metavar="HOST", help="a further host name that students use for it")
    add("--scratch", metavar="FILE", help="keeps the scratch pads (default: in your folder of application data)")


def run(arguments: Namespace) -> int:
    def ready(address: str) -> None:
        print(json.dumps({"url": address}) if arguments.json else f"Open {address} (Ctrl-C stops it)", flush=True)

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that the workers are stopped too
    options = {"host": arguments.host, "port": arguments.port, "names": arguments.name, "scratch": arguments.scratch}
    serve(*arguments.worksheets, **options, ready=ready)
    return 0
