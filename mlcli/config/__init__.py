"""From YAML and flags to a checked plan. No data is read here."""
