"""The tiling interpreter, its SDK model and its inputs."""
