"""Makes what earlier releases stored look like today's work. Only the store knows of this."""

FORMAT1_PLAN = "plan.zip"  # it had one plan, and no note of which is current
