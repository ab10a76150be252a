"""Give each column its kind and its role."""
