"""One chunk of 2^24 normal draws, as a Snakemake script."""

import cupy as cp
import pyarrow as pa
import pyarrow.parquet as pq

job = snakemake  # noqa: F821
draws = cp.random.RandomState(int(job.wildcards.seed)).standard_normal(1 << 24, dtype=cp.float32)
pq.write_table(
    pa.table({"mean": [float(draws.mean())], "std": [float(draws.std())]}), job.output[0]
)
