"""Words and sentences in any language. The rules of one language are in its own folder."""
