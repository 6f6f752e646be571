"""OpenDocument and RTF, which anydoc converts once all that is hidden has been taken out."""
