"""From a file to a checked book of policies."""
