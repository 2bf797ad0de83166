# The output is only a receipt, named by a hash of the job's chunks. Statistics, events and
# checkpoints go to the store, where Snakemake cannot delete them.
rule simulate:
    output:
        sweep.receipt,
    log:
        sweep.path("logs/simulate/{job}.log"),
    wildcard_constraints:
        job="[0-9a-f]+",
    threads: sweep.threads
    params:
        python=sweep.python,
        on_failure=sweep.on_failure(),
    shell:
        # With exec, a signal reaches the job and not only its shell.
        "exec {params.python:q} -P -m settled.jobs.simulate --threads {threads}"
        " --parent $PPID --on-failure {params.on_failure} --log={log:q} -- {output:q}"
