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
    shell:
        sweep.command("simulate")


sweep.adopt(rules.simulate)
