"""The `clusterbook` command. Each subcommand imports what it needs, so that --help is quick."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from clusterbook.errors import UserError
from clusterbook.grading import commands as grading
from clusterbook.labtest import command as labtest
from clusterbook.teaching import commands as teaching
from clusterbook.term import commands as term

SITE = Path("_build/html")


def main(argv: Sequence[str] | None = None) -> int:
    args = parse(sys.argv[1:] if argv is None else argv)
    try:
        return args.run(args) or 0
    except (UserError, OSError) as error:
        print(f"clusterbook: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="clusterbook", description="Read, run and assign a book on clustering and probability."
    )
    parser.add_argument("--version", action="version", version=version("clusterbook"))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    read = commands.add_parser("read", help="build what changed, serve it and open the browser")
    about = "default: %(default)s. The browser keeps your lab work under this number"
    read.add_argument("--port", type=int, default=8642, help=about)
    read.set_defaults(run=_read)

    lab = commands.add_parser("lab", help="copy the notebooks to a folder and start JupyterLab")
    lab.add_argument(
        "folder",
        metavar="DIR",
        nargs="?",
        type=Path,
        default=Path("clusterbook-notebooks"),
        help="default: %(default)s. Notebooks that you have edited are never overwritten",
    )
    lab.add_argument("--port", type=int, default=8888, help="default: 8888, or the next free port")
    lab.set_defaults(run=_lab)

    for command in (read, lab):
        command.add_argument("--no-browser", action="store_true", help="only print the address")

    build = commands.add_parser("build", help="execute the notebooks and write the website")
    build.add_argument("--out", metavar="DIR", type=Path, default=SITE, help="default: %(default)s")
    build.add_argument(
        "--no-solutions",
        action="store_true",
        help="leave the worked solutions out of the pages, the downloads and the search index",
    )
    build.set_defaults(run=_build)

    grading.register(commands)
    term.register(commands)
    labtest.register(commands)
    teaching.register(commands)
    # So that options may come between the paths. That way of parsing does not honour "--".
    if argv and argv[0] in commands.choices and "--" not in argv:
        return commands.choices[argv[0]].parse_intermixed_args(argv[1:])
    return parser.parse_args(argv)


def _build(args: argparse.Namespace) -> None:
    from clusterbook.site.build import build

    build(args.out, solutions=not args.no_solutions)
    print(f"The site is in {args.out}")


def _read(args: argparse.Namespace) -> None:
    import webbrowser
    from threading import Thread

    from clusterbook.site.build import build
    from clusterbook.site.serve import server

    with server(SITE, args.port) as running:  # a busy port is reported before the long build
        build(SITE)
        address = f"http://127.0.0.1:{running.server_port}/"
        print(f"\nThe book is at {address} (Ctrl+C stops it)", flush=True)
        if not args.no_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with suppress(KeyboardInterrupt):  # the ordinary way to stop reading
            running.serve_forever()


def _lab(args: argparse.Namespace) -> None:
    from clusterbook.notebooks import copy_notebooks, start_jupyterlab

    written, edited = copy_notebooks(args.folder)
    print(f"{args.folder}: copied {len(written)} notebooks; kept {len(edited)} that you edited.")
    start_jupyterlab(args.folder, args.port, open_browser=not args.no_browser)
