"""Grading a class: mark the files, add them to those marked before, and write the results."""

import shlex
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from tqdm import tqdm

from clusterbook.errors import UserError
from clusterbook.grading import assignment, files, limits, remarks, sandbox, submission
from clusterbook.grading.autograder import Autograder, Marks
from clusterbook.grading.results import Row, grade_file
from clusterbook.term import record
from clusterbook.term.writing import Results
from lib._base.blocks import usable_cores

NO_SANDBOX = """\
Students' code needs a sandbox, and {fault}
Without one, you can:
  - upload {zip} to Gradescope;
  - grade in Otter's Docker containers: otter grade --no-network -n lab -a {zip} NOTEBOOKS_FOLDER
  - add --no-sandbox, which lets students' code read and change your files and use the network."""


@dataclass(frozen=True)
class Options:
    """The options of `clusterbook grade`."""

    roster: Path | None = None
    column: str | None = None
    due: datetime | None = None
    fresh: bool = False
    no_sandbox: bool = False
    seconds: float = limits.SECONDS
    megabytes: int = limits.MEGABYTES
    jobs: int | None = None


def grade(folder: Path, submissions: Path | None, out: Path, options: Options) -> list[str]:
    """Write the results, and return what the instructor should be told."""
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. Give --out a folder.")
    with assignment.opened(folder) as autograder, tempfile.TemporaryDirectory() as draft:
        key = autograder.key
        # Everything that the instructor may have to mend is read before the slow part.
        results = Results(out, key, options.roster, options.column, options.due)
        earlier = [] if options.fresh else record.read_rows(out)
        if submissions is None and not earlier:
            raise UserError(f"Name the submissions to grade. {out} holds no earlier results.")
        new = _mark(autograder, folder, submissions, out, options) if submissions else []
        rows = record.merged(earlier, new, key)
        _flag_duplicates(rows)
        kept = f"Kept {len(rows) - len(new)} files that were graded before. --fresh drops them."
        return [kept] * (0 < len(new) < len(rows)) + results.write(rows, Path(draft))


def _mark(
    autograder: Autograder, folder: Path, submissions: Path, out: Path, options: Options
) -> list[Row]:
    if out.resolve().is_relative_to(submissions.resolve()):
        raise UserError(f"{out} is among the submissions. Give --out a folder outside them.")
    if not options.no_sandbox and (fault := sandbox.fault()):
        zip_ = shlex.quote(str(folder / assignment.ZIP))
        raise UserError(NO_SANDBOX.format(fault=fault, zip=zip_))
    if not (found := files.find(submissions)):
        raise UserError(f"There are no files in {submissions}.")
    out.mkdir(parents=True, exist_ok=True)  # fail now, not after the whole class
    private = [folder, submissions, out, *filter(None, [options.roster])]
    runner = (
        sandbox.unsandboxed(autograder.package)
        if options.no_sandbox
        else nullcontext(sandbox.sandboxed(autograder.package, private))
    )
    with runner as command, ThreadPoolExecutor(options.jobs or usable_cores()) as pool:

        def mark(work: submission.Submission) -> Marks:
            return autograder.mark(
                work.cells, work.seed, command, options.seconds, options.megabytes
            )

        futures = [pool.submit(grade_file, file, autograder.key, mark) for file in found]
        try:
            for _ in tqdm(as_completed(futures), "Grading", len(found), unit="file"):
                pass
        finally:
            pool.shutdown(cancel_futures=True)  # Ctrl-C should not wait for the whole class
    rows = [future.result() for future in futures]
    for row, file in zip(rows, found, strict=True):
        row.modified, row.version = file.modified, autograder.key.version
    return rows


def _flag_duplicates(rows: list[Row]) -> None:
    graded = [row for row in rows if row.verdicts and row.student]
    counts = Counter(owner for row in graded for owner in set(row.owners))
    for row in graded:
        if (count := max(counts[owner] for owner in row.owners)) > 1:
            row.remarks.append(f"{remarks.DUPLICATE}: {count} notebooks have this ID")
