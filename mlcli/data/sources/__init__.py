"""From any source to columns of numbers and text, before any column has a role."""
