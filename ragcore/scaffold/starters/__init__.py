"""A small working component of each kind, with no model. `newplugin` copies one, and the contract tests run on them."""
