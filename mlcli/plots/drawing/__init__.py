"""Sheets, panels, lettering and export: what every kind of figure is drawn with."""
