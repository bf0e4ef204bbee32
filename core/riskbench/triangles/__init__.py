"""From a file to claims triangles."""
