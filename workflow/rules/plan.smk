# Only a sweep with inputs that other rules make has jobs of this rule.
checkpoint await_settled_inputs:
    input:
        sweep.gate.files,
    output:
        touch(sweep.gate.marker),
    wildcard_constraints:
        stage="[0-9a-f]+",
    localrule: True


rule write_settled_plan:
    input:
        plan=sweep.staged_plan,
    output:
        sweep.plan,
    log:
        sweep.log("plan", "{plan}"),
    wildcard_constraints:
        plan="plan-[0-9a-f]+",
    retries: 0
    localrule: True
    shell:
        sweep.command("plan")
