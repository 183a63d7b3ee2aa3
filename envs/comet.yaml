# COMET forces numpy<2 and transformers<5, so it stands alone.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - filelock>=3.30,<5
  - numpy=1.26.4
  - pip
  - pydantic=2
  - pytorch=2.10.0
  - setuptools<81
  - xopen=2
  - pip:
      - pytorch-lightning==2.5.*  # from 2.6 on it refuses checkpoints that hold more than tensors and plain data
      - sentencepiece==0.2.*
      - transformers==4.57.*
      - unbabel-comet==2.2.7
