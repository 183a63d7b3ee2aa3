# ../decode.yaml with PyPI's torch, which is built for CUDA 12.
# conda's CUDA builds solve to 2.5.1, and transformers needs 2.6 or later.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - filelock>=3.30,<5
  - numpy=2
  - pydantic=2
  - pyyaml=6
  - sacrebleu=2.6.0
  - sacremoses=0.0.53
  - safetensors>=0.7,<0.9
  - sentencepiece=0.2.1
  - tqdm=4
  - xopen=2
  - pip
  - pip:
      - babel==2.*
      - markdown-it-py==4.4.*
      - mdit-py-plugins==0.8.*
      - simplemma==2.*
      - stop-words==2025.11.4
      - tokenizers==0.23.*
      - torch==2.10.0
      - transformers==5.27.*
