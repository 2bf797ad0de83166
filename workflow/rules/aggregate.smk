rule aggregate:
    input:
        sweep.made_inputs,
        sweep.receipts,
        plan=sweep.tables_plan,
    output:
        **sweep.tables(csv=report(sweep.path("csv"), category="Tables")),
    log:
        sweep.log("aggregate"),
    retries: 0
    localrule: True
    shell:
        sweep.command("aggregate")
