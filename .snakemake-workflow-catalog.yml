usage:
  mandatory-flags:
    desc: Install settled into Snakemake's environment first, with `pip install .` in a clone.
    flags: ""
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
