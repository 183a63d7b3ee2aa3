# Data, text metrics, tables and the report: no torch.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - filelock>=3.30,<5
  - jinja2=3.1
  - matplotlib-base=3.10
  - numpy=2
  - pandas>=2.2,<4
  - pydantic=2
  - pyyaml=6
  - requests=2
  - sacrebleu=2.6.0
  - sacremoses=0.0.53
  - safetensors>=0.7,<0.9
  - sentencepiece=0.2.1
  - tabulate=0.10
  - xopen=2
  - pip
  - pip:
      - babel==2.*
      - snowballstemmer==3.*
      - stop-words==2025.11.4
      - tokenizers==0.23.*  # as in decode.yaml, whose tokenizers it reads
