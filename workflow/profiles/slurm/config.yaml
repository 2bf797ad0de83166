# Use with: settled run CONFIG --profile slurm. Add your partition and account below.
executor: slurm
jobs: 100
latency-wait: 60
# A job that was stopped has checkpointed, and goes on when it is submitted again. A chunk that
# fails by itself is not retried: its job ends normally, and the aggregation reports it.
retries: 1000
slurm-requeue: true
# Works without slurmdbd, and notices a scancel.
slurm-status-command: squeue

set-threads:
  simulate: 1
set-resources:
  simulate:
    gpu: 1
    runtime: 240 # minutes
    mem_mb: 8000
    # URG reaches the job through Snakemake's wrappers, 90 seconds before the time limit.
    slurm_extra: "'--signal=URG@90'"
    # slurm_partition: gpu
    # slurm_account: my-project
