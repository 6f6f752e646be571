"""Running as a service: the environment, logs, monitoring and processes."""
