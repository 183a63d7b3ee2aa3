# Your cluster. Every run in this folder reads it; docs/cluster.md explains each key.

cluster:
  account: null
  cpu_partition: null
  gpu_partition: null
  gpu_flag: gpus  # or gres, if your site wants --gres=gpu:N
  gpu_model: null
  cuda: "12.4"    # what nvidia-smi shows on a GPU node

resources:
  gpus: 1         # for each training; the paper used 8, and the batch stays the same
  minutes: 1440   # the longest job that your partitions allow

# Anything left null stays inside this folder. Example: /project/$USER/docfuse
storage:
  results: null
  scratch: null
  downloads: null
  environments: null
  cache: null
