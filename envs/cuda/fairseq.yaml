# ../fairseq.yaml with a CUDA build of torch.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.10
  - fairseq=0.12.3
  - filelock>=3.30,<5
  - numpy=1.26.4
  - pydantic=2
  - pytorch >=2.3,<=2.10.0 cuda*
  - sacrebleu=2.6.0
  - safetensors>=0.7,<0.9
  - setuptools<81
  - xopen=2
  - pip
  - pip:
      - sentencepiece==0.2.1  # conda's build needs another protobuf than the CUDA builds of torch
