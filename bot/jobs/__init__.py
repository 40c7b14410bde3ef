"""The durable queue and the stored state."""
