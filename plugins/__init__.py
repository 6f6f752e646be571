"""The built-in components. They use only what `ragcore` offers to any plugin."""
