"""Ascend C kernels: synchronisation, modes, queues and core guards."""
