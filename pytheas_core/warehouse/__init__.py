"""Where accepted tables go."""
