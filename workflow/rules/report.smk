rule draw_report:
    input:
        sweep.made_inputs,
        sweep.path("manifest"),
        sweep.path("summary"),
        plan=sweep.report_plan,
    output:
        html=report(sweep.path("html"), category="Report"),
        plots=report(
            directory(sweep.path("plots")),
            patterns=["{name}.png", "{name}.pdf", "{name}.svg"],
            category="Plots",
        ),
    log:
        sweep.log("report"),
    retries: 0
    localrule: True
    shell:
        sweep.command("report")
