"""Models that give rows fewer coordinates."""
