"""Delimited text: find its layout, cut it into pieces and parse them."""
