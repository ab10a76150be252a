"""What a run found, and its forms as plain values."""
