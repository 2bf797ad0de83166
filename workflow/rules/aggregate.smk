rule aggregate:
    input:
        sweep.receipts,
        sweep.request("tables"),
    output:
        summary=sweep.path("summary.parquet"),
        csv=report(sweep.path("summary.csv"), category="Tables"),
        chunks=sweep.path("chunks.parquet"),
        runs=sweep.path("runs.parquet"),
        histograms=sweep.path("histograms.parquet"),
        quantiles=sweep.path("quantiles.parquet"),
        convergence=sweep.path("convergence.parquet"),
        events=directory(sweep.path("events")),
        tallies=directory(sweep.path("tallies")),
        manifest=sweep.path("manifest.json"),
    log:
        sweep.path("logs/aggregate.log"),
    retries: 0
    localrule: True
    params:
        python=sweep.python,
    shell:
        "exec {params.python:q} -P -m settled.glue.aggregate_step {output.manifest:q} {log:q}"
