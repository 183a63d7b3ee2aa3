# ../decode.yaml with a CUDA build of torch.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - filelock>=3.30
  - numpy=2
  - pydantic=2
  - pyyaml=6
  - pytorch >=2.3,<=2.10.0 cuda*
  - sacrebleu=2.6.0
  - safetensors
  - xopen=2
  - pip
  - pip:
      - sentencepiece==0.2.1  # conda's build needs another protobuf than the CUDA builds of torch
      - simplemma==2.*
      - tokenizers==0.23.*
      - transformers==5.27.*
