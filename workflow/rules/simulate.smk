# The output is only a receipt, named by a hash of the job's chunks. Statistics, events and
# checkpoints go to the store, where Snakemake cannot delete them.
rule simulate:
    input:
        plan=sweep.job_plan,
    output:
        sweep.receipt,
    log:
        sweep.log("simulate", "{job}"),
    wildcard_constraints:
        job="[0-9a-f]+",
    threads: sweep.threads
    params:
        python=sweep.python,
        settled_step="simulate",
        on_failure=sweep.on_failure,
    shell:
        sweep.command("--on-failure {params.on_failure}")


sweep.keep_plan_input(rules.simulate)
