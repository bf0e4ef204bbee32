"""Every model here is a sum of look-up tables. This is that form, with its charts and export."""
