rule draw_report:
    input:
        sweep.path("manifest.json"),
        sweep.path("summary.parquet"),
        sweep.request("report"),
    output:
        html=report(sweep.path("report.html"), category="Report"),
        plots=report(
            directory(sweep.path("plots")), patterns=["{name}.png"], category="Plots"
        ),
    log:
        sweep.path("logs/report.log"),
    retries: 0
    localrule: True
    params:
        python=sweep.python,
    shell:
        "exec {params.python:q} -P -m settled.glue.report_step {output.html:q} {log:q}"
