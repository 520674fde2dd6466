"""What one connection knows, with no socket and no clock."""
