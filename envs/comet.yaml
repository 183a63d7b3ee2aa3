# COMET forces numpy<2 and transformers<5, so it stands alone.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - filelock>=3.30
  - numpy=1.26.4
  - pip
  - pydantic=2
  - pytorch>=2.3,<=2.10.0
  - setuptools<81
  - xopen=2
  - pip:
      - unbabel-comet==2.2.7
