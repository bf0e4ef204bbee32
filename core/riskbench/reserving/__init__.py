"""Running reserving methods and back-testing them."""
