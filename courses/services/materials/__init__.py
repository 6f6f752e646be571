"""Taking files in, and deciding from when students see them."""
