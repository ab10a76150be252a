"""The learning algorithms. They see arrays only, and neither print nor write."""
