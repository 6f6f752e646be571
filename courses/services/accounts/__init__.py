"""Who may sign in or call: staff, API keys and LTI."""
