"""Frozen value types that the stages and the components pass around."""
