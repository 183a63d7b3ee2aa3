# Word alignment. pip builds eflomal with the system's C compiler.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - filelock>=3.30,<5
  - numpy=2
  - pydantic=2
  - sentencepiece=0.2.1
  - xopen=2
  - pip
  - pip:
      - eflomal==2.0.*
