"""Our own transformer: its network, its model folder, and the engine and kernels that decode with it."""
