"""What happens to every request: the proxy's headers, its line in the log, and the guard against overload."""
