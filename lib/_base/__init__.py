"""Input checks, estimator conventions, threads, progress and colours. Nothing here is taught."""
