"""Executing the notebooks that the cache lacks, several at a time."""

import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from traitlets.config import Config as JupyterConfig

import lib
from clusterbook.site.pages import page_notebook
from lib import datasets
from lib._base.blocks import usable_cores

CELL_SECONDS = 300
# One notebook per core already; and a slow machine's progress bars are no part of the book.
_KERNEL_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TQDM_DISABLE": "1"}


class NotebookFailed(SphinxError):
    category = "A notebook failed"


def execute(notebook: NotebookNode) -> NotebookNode:
    """Run a notebook in place, in an empty folder."""
    encrypted = JupyterConfig(KernelManager={"transport_encryption": "auto"})
    with TemporaryDirectory() as folder:
        client = NotebookClient(
            notebook, timeout=CELL_SECONDS, record_timing=False, config=encrypted
        )
        return client.execute(cwd=folder, env=os.environ | _KERNEL_ENVIRONMENT)


def choose_cache(app: Sphinx, config: Config) -> None:
    """Jupyter's cache notices edits to a notebook, but not to the code and data that it imports."""
    digest = hashlib.sha256()
    for folder in (Path(lib.__file__).parent, datasets.FOLDER):
        for path in sorted(folder.rglob("*")):
            unused = path.suffix in (".pyc", ".md") or "exercises" in path.relative_to(folder).parts
            if path.is_file() and not unused:
                digest.update(path.read_bytes())
    config.clusterbook_library = digest.hexdigest()[:16]
    cache = Path(app.doctreedir).parent / ".jupyter_cache" / config.clusterbook_library
    for outdated in set(cache.parent.glob("*/")) - {cache}:
        shutil.rmtree(outdated)
    config.nb_execution_cache_path = str(cache)


def fill_cache(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    """Execute ahead of MyST-NB, which would take the notebooks one by one."""
    cache = get_cache(app.config.nb_execution_cache_path)
    waiting = {}
    for path in (Path(env.doc2path(page)) for page in pages):
        if path.suffix == ".ipynb":
            notebook = page_notebook(app, path)
            try:
                cache.match_cache_notebook(notebook)
            except KeyError:
                waiting[path] = notebook
    print(f"Notebooks to run: {len(waiting)}", flush=True)
    with ThreadPoolExecutor(min(4, usable_cores())) as pool:
        jobs = {pool.submit(execute, notebook): path for path, notebook in waiting.items()}
        try:
            for done, job in enumerate(as_completed(jobs), start=1):
                path = jobs[job]
                cache.cache_notebook_bundle(
                    CacheBundleIn(job.result(), str(path)), check_validity=False, overwrite=True
                )
                print(f"  ran {path.name} ({done} of {len(jobs)})", flush=True)
        except (CellExecutionError, CellTimeoutError) as error:
            raise NotebookFailed(f"{path}\n{error}") from None
        finally:
            pool.shutdown(cancel_futures=True)
    print("Writing the pages", flush=True)
