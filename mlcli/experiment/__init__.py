"""From a config to a Result: plan, fit, score, check."""
