"""The decoder's inner loops. Each is written twice: in torch for any device, and in C for CPUs."""
