"""Fields, charts and scoping that several pages share."""
