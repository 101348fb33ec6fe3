usage:
  mandatory-flags:
    desc: >-
      The steps run in the Python environment that holds demdx, so install it there first, with
      `pip install --constraint envs/constraints.txt .` in a clone. Conda is needed only for FSL.
    flags: ""
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: false  # The workflow writes its own, results/report/index.html.
