"""The model client, its tools, the investigation and its verification."""
