"""Background jobs: their runner, the broker, the heartbeat and housekeeping."""
