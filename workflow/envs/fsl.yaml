# fslreorient2std and flirt, for `mri.register: flirt`. FSL is for non-commercial use.
channels:
  - https://fsl.fmrib.ox.ac.uk/fsldownloads/fslconda/public/
  - conda-forge
dependencies:
  - fsl-flirt=2111.4
  - fsl-avwutils=2209.3
