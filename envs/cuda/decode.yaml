# ../decode.yaml with a CUDA build of torch.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - numpy=2
  - pydantic=2
  - pytorch>=2.3,<=2.10.0
  - pytorch-gpu
  - sacrebleu=2.6.0
  - safetensors
  - sentencepiece=0.2.1
