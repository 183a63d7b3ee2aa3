# The engine: decoding, forced scoring and tuning.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - filelock>=3.30
  - numpy=2
  - pydantic=2
  - pyyaml=6
  - pytorch>=2.3,<=2.10.0
  - sacrebleu=2.6.0
  - safetensors
  - sentencepiece=0.2.1
  - xopen=2
  - pip
  - pip:
      - simplemma==2.*
      - tokenizers==0.23.*
      - transformers==5.27.*
