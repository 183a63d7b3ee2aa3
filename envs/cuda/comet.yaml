# ../comet.yaml with a CUDA build of torch.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - filelock>=3.30
  - numpy=1.26.4
  - pip
  - pydantic=2
  - pytorch >=2.3,<=2.10.0 cuda*
  - setuptools<81
  - xopen=2
  - pip:
      - unbabel-comet==2.2.7
