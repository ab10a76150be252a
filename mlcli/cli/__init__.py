"""Commands: parse the flags, call the library, show the result."""
