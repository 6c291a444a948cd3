"""Reading and writing files: tables of runs, and the laws of inputs."""
