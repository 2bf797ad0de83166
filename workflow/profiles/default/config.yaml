# A failed chunk does not stop the others.
keep-going: true
# The default scheduler spends a tenth of a second on each job.
scheduler: greedy
scheduler-subsample: 16
