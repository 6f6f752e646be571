"""What a sync needs besides its source: the guarded HTTP client, and the checks on a listing."""
