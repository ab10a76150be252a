"""What every layer stands on: errors, option types, threads and compiled loops."""
