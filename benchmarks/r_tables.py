"""Real tables that ship with R's packages, as the `pydataset` package holds them."""

import tarfile
import zlib
from importlib.metadata import distribution
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

import lib


def set_aside(ks):
    """Every other table of measurements, standardised, each with one of `ks` that its name picks.

    The tables in between were used to tune the defaults. Keep these for measuring.
    """
    return [(X, ks[zlib.crc32(name.encode()) % len(ks)]) for name, X in [*measurements()][::2]]


def measurements():
    """The tables with 150 rows or more and two or more columns of over a dozen different values."""
    # Importing the package would unpack it into the home folder.
    with tarfile.open(distribution("pydataset").locate_file("pydataset/resources.tar.gz")) as tar:
        files = (file for file in tar if PurePosixPath(file.name).match("csv/*/[!.]*.csv"))
        tables = {
            f.name: pd.read_csv(tar.extractfile(f), index_col=0, low_memory=False) for f in files
        }
    shapes = set()  # several packages hold the same table
    for name in sorted(tables):
        table = tables[name].select_dtypes("number")
        X = table.loc[:, (table.nunique() > 12) & (table.isna().mean() < 0.1)].dropna()
        if (
            len(X) >= 150
            and X.shape[1] > 1
            and X.shape not in shapes
            and np.isfinite(X.values).all()
        ):
            shapes.add(X.shape)
            path = PurePosixPath(name)
            yield f"{path.parent.name}/{path.stem}", lib.standardize(X.to_numpy(float))
