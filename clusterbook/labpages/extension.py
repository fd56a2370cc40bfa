"""The Sphinx extension that gives each chapter's lab a page, and each page the reader's progress.

A lab's source holds its solutions, so Sphinx never reads it: the pages are made from the student
notebooks, and are no part of the table of contents.
"""

import json
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from sphinx.application import Sphinx

from clusterbook import labs
from clusterbook.labpages import page, runtime
from clusterbook.labpages.figures import figures
from lib._base.blocks import usable_cores

PLAIN_FILES = ("progress.js", "progress.css", "lab.css")
# A notebook that a student opens may hold any TeX, such as a link to a script.
SAFE_MATHS = "((window.MathJax.loader ??= {}).load ??= []).push('ui/safe')"


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("builder-inited", _add_progress)
    app.connect("html-collect-pages", _lab_pages)
    app.connect("html-page-context", _add_lab_assets, priority=400)
    app.connect("html-page-context", _list_labs_in_sidebar, priority=600)
    return {"parallel_read_safe": True}


def _sources(app: Sphinx) -> list[Path]:
    """The labs whose chapters are in this build."""
    found = labs.sources(Path(app.srcdir) / "labs")
    return [source for source in found if f"chapters/{source.stem}" in app.env.found_docs]


def _add_progress(app: Sphinx) -> None:
    if app.builder.format == "html":
        folder = Path(app.outdir) / "_static" / "labs"
        folder.mkdir(parents=True, exist_ok=True)
        for name in PLAIN_FILES:
            shutil.copyfile(runtime.WEB / name, folder / name)
        app.add_js_file("labs/progress.js", priority=300)  # before any script that uses the store
        app.add_css_file("labs/progress.css")


def _lab_pages(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    sources = _sources(app)
    if not sources:
        return
    python = _write_runtime(Path(app.outdir) / "labs" / "runtime")
    if python:
        _write_figures(app, sources)
    relations = app.env.collect_relations()
    for source in sources:
        chapter = f"chapters/{source.stem}"
        context: dict[str, Any] = page.context(source, python)
        for side, other in (("prev", chapter), ("next", relations[chapter][2])):
            if other:
                context[side] = {
                    "link": f"../{other}.html",
                    "title": app.env.titles[other].astext(),
                }
        yield f"labs/{source.stem}", context | {"lab_runs": bool(python)}, "page.html"


def _write_runtime(folder: Path) -> str | None:
    """Returns the name of Python's folder there, or None if the labs cannot run."""
    shutil.rmtree(folder, ignore_errors=True)
    try:
        python = runtime.python()
        runtime.bundle(folder)
    except runtime.Missing as missing:  # no warning, which would fail the build
        print(f"The labs' pages can be read but not run, because {missing}", flush=True)
        print("Build again with Node.js installed and a network, and they will run.", flush=True)
        return None
    shutil.copytree(python, folder / python.name)
    runtime.write_library(folder / "lib.zip")
    return python.name


def _write_figures(app: Sphinx, sources: list[Path]) -> None:
    def write(source: Path) -> None:
        cache = Path(app.doctreedir).parent / ".lab_figures"
        drawn = figures(source, cache, app.config.clusterbook_library)
        (Path(app.outdir) / "labs" / f"{source.stem}.figures.json").write_text(json.dumps(drawn))

    with ThreadPoolExecutor(min(4, usable_cores())) as pool:
        list(pool.map(write, sources))


def _add_lab_assets(
    app: Sphinx, name: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    if "lab_runs" not in context:
        return
    app.env.get_domain("math").data["has_equations"][name] = True  # or MathJax is left out
    app.add_js_file(None, body=SAFE_MATHS, priority=600)
    app.add_css_file("labs/lab.css")
    if context["lab_runs"]:
        scripts = sorted((Path(app.outdir) / "labs" / "runtime").glob("*.js"))
        version = runtime.digest(*map(Path.read_bytes, scripts))
        context["body"] += f'<script type="module" src="runtime/lab.js?v={version}"></script>'


def _list_labs_in_sidebar(
    app: Sphinx, name: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    """Put each lab under its chapter, and mark both links as places to show progress."""
    generate, link_to = context.get("generate_toctree_html"), context["pathto"]
    if generate is None:
        return

    def with_labs(*args: Any, **kwargs: Any) -> BeautifulSoup:
        sidebar = BeautifulSoup(str(generate(*args, **kwargs)), "html.parser")
        for stem in (source.stem for source in _sources(app)):
            chapter = sidebar.find("a", href=link_to(f"chapters/{stem}"))
            if chapter is None or chapter.parent is None:
                continue
            chapter["data-progress"] = f"{stem}/questions"
            current = " current active" * (name == f"labs/{stem}")
            entry = sidebar.new_tag("li", attrs={"class": f"toctree-l1 lab-link{current}"})
            link = sidebar.new_tag("a", href=link_to(f"labs/{stem}"))
            link["data-progress"] = f"{stem}/lab"
            link.string = f"Lab {stem.partition('-')[0].lstrip('0')}"
            entry.append(link)
            chapter.parent.insert_after(entry)
        return sidebar

    context["generate_toctree_html"] = with_labs
