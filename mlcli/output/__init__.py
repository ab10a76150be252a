"""A Result in, tables, run folders and reports out."""
