"""From a file or a bundled name to arrays."""
