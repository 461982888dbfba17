# In a checkout: conda env create -n graybench -f envs/graybench.yaml
# `--sdm conda` uses a copy of this file in which both paths are absolute.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint requirements.txt
      - --editable ..
